// The text that is being edited, and its history. Every view is derived from it.
import type { FileState, Specs } from "../api/types";
import type { Data } from "../model/data";
import { applyEdit, type Edit, parse, type Parsed } from "../model/document";
import type { Located } from "../model/problems";
import { sessionStore } from "./session";
import { Store, useStore } from "./store";
import { toast } from "./toasts";

interface DraftState {
  specs: Specs;
  /** What is on disk, and the same as data. */
  file: FileState;
  deployed: Data;
  /** Its lines end in LF, whatever the file's do. */
  text: string;
  parsed: Parsed;
  /** The version of the file that `text` was edited from. */
  base: string;
  saved: string;
  past: string[];
  future: string[];
  problems: Located[];
  /** The text that `problems` are about. */
  checked?: string;
}

const maxUndos = 200;
const typingPause = 1000;

export const draftStore = new Store<DraftState>({
  specs: { triggers: [], steps: [], stepSettings: [], file: [] },
  file: { text: "", version: "", running: true },
  deployed: null,
  text: "",
  parsed: parse(""),
  base: "",
  saved: "",
  past: [],
  future: [],
  problems: [],
});

export function useDraft<Part>(select: (state: DraftState) => Part): Part {
  return useStore(draftStore, select);
}

export const useFileData = (): Data => useDraft((state) => state.parsed.data);
export const useIsDeployed = (): boolean => useDraft(({ text, file }) => file.running && text === file.text);
export const useSpecs = (): Specs => useDraft((state) => state.specs);

/** While the text is not YAML, the views go on showing what it last was. */
export function reparse(text: string): Parsed {
  const parsed = parse(text);
  return parsed.error ? { ...parsed, data: draftStore.state.parsed.data } : parsed;
}

let last: { source?: string; time: number } = { time: 0 };

/** Changes in quick succession from one `source`, such as typing in a field, are undone together. */
export function setText(text: string, source?: string): void {
  const { text: old, past } = draftStore.state;
  if (text === old || sessionStore.state.session?.readOnly) return;
  const continues = source !== undefined && source === last.source && Date.now() - last.time < typingPause;
  last = { source, time: Date.now() };
  draftStore.update({
    text,
    parsed: reparse(text),
    past: continues ? past : [...past.slice(-maxUndos), old],
    future: [],
  });
}

export function edit(change: Edit, source?: string): void {
  const { text, parsed } = draftStore.state;
  if (parsed.error) return toast("The YAML has a syntax error. Mend that first.", true);
  try {
    setText(applyEdit(text, change), source);
  } catch (error) {
    toast(`That change needs the YAML view. ${(error as Error).message}`, true);
  }
}

function travel(from: "past" | "future", to: "past" | "future"): void {
  const { state } = draftStore;
  const text = state[from].at(-1);
  if (text === undefined) return;
  last = { time: 0 };
  draftStore.update({
    text,
    parsed: reparse(text),
    [from]: state[from].slice(0, -1),
    [to]: [...state[to], state.text],
  });
}

export const undo = (): void => travel("past", "future");
export const redo = (): void => travel("future", "past");
