import { setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { type ReactElement, useEffect, useState } from "react";
import { isNode } from "yaml";
import type { Path } from "../model/data";
import { draftStore, setText, useDraft } from "../state/draft";
import { CodeEditor } from "./CodeEditor";

/** The whole file, with its problems underlined. It scrolls to `reveal` whenever that changes. */
export function FileEditor({ reveal }: { reveal?: Path | { offset: number } }): ReactElement {
  const [view, setView] = useState<EditorView>();
  const text = useDraft((state) => state.text);
  const problems = useDraft((state) => state.problems);

  useEffect(() => {
    if (!view || draftStore.state.checked !== view.state.doc.toString()) return;
    const diagnostics = problems.map(({ offset, severity, text: message }) => {
      const to = view.state.wordAt(offset)?.to ?? view.state.doc.lineAt(offset).to;
      return { from: offset, to, severity, message };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, problems]);

  useEffect(() => {
    if (!view || !reveal) return;
    const node = "offset" in reveal ? undefined : draftStore.state.parsed.document.getIn(reveal, true);
    const offset = "offset" in reveal ? reveal.offset : isNode(node) ? node.range?.[0] : undefined;
    if (offset === undefined) return;
    const anchor = Math.min(offset, view.state.doc.length);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    if ("offset" in reveal) view.focus();
  }, [view, reveal]);

  return (
    <CodeEditor
      language="file"
      aria-label="YAML"
      value={text}
      placeholder="Paste a file here, or add a pipeline and watch it being written."
      onChange={(typed) => setText(typed, "yaml")}
      onView={setView}
    />
  );
}
