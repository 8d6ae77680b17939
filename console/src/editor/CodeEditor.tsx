import { type ChangeSpec, Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, placeholder as showPlaceholder, repositionTooltips } from "@codemirror/view";
import { createContext, type ReactElement, useContext, useLayoutEffect, useRef, useState } from "react";
import type { Scope } from "../model/completion";
import { useReadOnly } from "../state/session";
import type { Labelling } from "../ui/Labelled";
import { extensionsFor, type Language } from "./extensions";

/** What the editors below it complete from. */
export const ScopeContext = createContext<Scope>({});

interface Props extends Labelling {
  language: Language;
  value: string;
  placeholder?: string;
  onChange: (value: string) => void;
  onView?: (view: EditorView) => void;
}

/** The least that turns one into the other, so that the cursor and the scroll position stay. */
function difference(old: string, text: string): ChangeSpec {
  let from = 0;
  let kept = 0;
  const shared = Math.min(old.length, text.length);
  while (from < shared && old[from] === text[from]) from++;
  while (kept < shared - from && old.at(-kept - 1) === text.at(-kept - 1)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export function CodeEditor({ language, value, placeholder = "", onChange, onView, ...aria }: Props): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const [settings] = useState(() => new Compartment());
  const scope = useContext(ScopeContext);
  const readOnly = useReadOnly();
  const latest = useRef({ value, scope, onChange, onView });
  useLayoutEffect(() => void (latest.current = { value, scope, onChange, onView }));

  useLayoutEffect(() => {
    const report = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      const isTyped = !transactions.some((each) => each.annotation(Transaction.remote));
      if (docChanged && isTyped) latest.current.onChange(state.doc.toString());
    });
    const extensions = [extensionsFor(language, () => latest.current.scope), settings.of([]), report];
    const made = new EditorView({ doc: latest.current.value, extensions, parent: parent.current ?? undefined });
    setView(made);
    latest.current.onView?.(made);
    return (): void => made.destroy();
  }, [language, settings]);

  const { "aria-label": label, "aria-describedby": help = "", "aria-invalid": invalid = false } = aria;
  useLayoutEffect(() => {
    const attributes = { "aria-label": label, "aria-describedby": help, "aria-invalid": String(invalid) };
    const hint = placeholder ? showPlaceholder(placeholder) : [];
    const extensions = [EditorView.contentAttributes.of(attributes), EditorState.readOnly.of(readOnly), hint];
    view?.dispatch({ effects: settings.reconfigure(extensions) });
  }, [view, settings, label, help, invalid, placeholder, readOnly]);

  useLayoutEffect(() => {
    const old = view?.state.doc.toString() ?? value;
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    if (old !== value) view?.dispatch({ changes: difference(old, value), annotations });
  }, [view, value]);

  // A problem that appears above it moves it, and its completions must follow.
  useLayoutEffect(() => view && repositionTooltips(view));

  return <div ref={parent} className={`editor ${language}`} />;
}
