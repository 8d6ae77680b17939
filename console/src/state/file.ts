// Keeps the draft in step with the server: loading, checking, saving and deploying.
import { call } from "../api/client";
import type { Deployed, Draft, FileState } from "../api/types";
import { parse } from "../model/document";
import { locate } from "../model/problems";
import { draftStore, reparse, setText } from "./draft";
import { noteTrouble, poll, refreshSession } from "./session";

const checkDelay = 250;

/** Editors work in LF and with no byte order mark. The server gives the file its own back. */
function plain(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

function currentDraft(): Draft {
  const { text, base } = draftStore.state;
  return { text, base };
}

function noteFile(file: FileState): void {
  const text = plain(file.text);
  draftStore.update({
    file: { ...file, text, previous: file.previous && plain(file.previous) },
    deployed: file.running ? parse(text).data : draftStore.state.deployed,
  });
}

function startFrom(file: FileState, draft: Draft = { text: file.text, base: file.version }): void {
  noteFile(file);
  const text = plain(draft.text);
  draftStore.update({ text, parsed: reparse(text), base: draft.base, saved: text, past: [], future: [] });
}

/** A deploy, from this tab or another, drops the saved draft. What is edited here is then unsaved again. */
function keepEditsOver(file: FileState): void {
  noteFile(file);
  if (!file.draft) draftStore.update({ saved: plain(file.text) });
}

/** Follows the file on disk, unless that would lose an edit. */
export async function refreshFile(): Promise<void> {
  const known = draftStore.state.file;
  const file = await call("GET /api/file");
  const { state } = draftStore;
  // A deploy may have overtaken the call.
  if (state.file !== known || (file.version === known.version && file.running === known.running)) return;
  const hasNoEdits = state.text === known.text || state.text === plain(file.text);
  if (hasNoEdits && file.version !== known.version) startFrom(file);
  else keepEditsOver(file);
}

async function check(): Promise<void> {
  const { text, parsed } = draftStore.state;
  const { problems } = await call("POST /api/check", { text });
  if (text === draftStore.state.text) draftStore.update({ problems: locate(text, parsed, problems), checked: text });
}

function checkAfterEachEdit(): void {
  let seen = draftStore.state.text;
  let timer = 0;
  draftStore.subscribe(() => {
    if (seen === draftStore.state.text) return;
    seen = draftStore.state.text;
    clearTimeout(timer);
    timer = setTimeout(() => void check().catch(noteTrouble), checkDelay);
  });
}

export async function openFile(): Promise<void> {
  const [specs, file] = await Promise.all([call("GET /api/specs"), call("GET /api/file")]);
  draftStore.update({ specs });
  startFrom(file, file.draft);
  checkAfterEachEdit();
  poll(5000, async () => {
    if (draftStore.state.checked !== draftStore.state.text) await check();
    await refreshFile();
  });
  addEventListener("beforeunload", (event) => {
    if (draftStore.state.text !== draftStore.state.saved) event.preventDefault();
  });
}

export async function saveDraft(): Promise<void> {
  const { text, file } = draftStore.state;
  await call("POST /api/draft", text === file.text ? {} : { draft: currentDraft() });
  draftStore.update({ saved: text });
}

/** Undo brings it back. */
export async function discardDraft(): Promise<void> {
  setText(draftStore.state.file.text);
  acceptFileOnDisk();
  await saveDraft();
}

/** The user has seen that the file changed, so a deploy may replace it. */
export function acceptFileOnDisk(): void {
  draftStore.update({ base: draftStore.state.file.version });
}

async function replaceFile(request: Promise<Deployed>): Promise<Deployed> {
  try {
    return await request;
  } finally {
    // A deploy may have opened a listener, and a refusal may be because the file changed.
    void Promise.all([refreshSession(), refreshFile()]).catch(noteTrouble);
  }
}

/** It waits for pipelines to finish what they hold, and what is edited meanwhile stays. */
export async function deploy(): Promise<Deployed> {
  const draft = currentDraft();
  const deployed = await replaceFile(call("POST /api/deploy", draft));
  if (draftStore.state.text === draft.text) startFrom(deployed.file);
  else keepEditsOver(deployed.file);
  acceptFileOnDisk();
  return deployed;
}

/** Edits that are not deployed yet stay. */
export async function rollBack(): Promise<Deployed> {
  const { file } = draftStore.state;
  const deployed = await replaceFile(call("POST /api/rollback", { base: file.version }));
  if (draftStore.state.text === file.text) startFrom(deployed.file);
  else keepEditsOver(deployed.file);
  return deployed;
}
