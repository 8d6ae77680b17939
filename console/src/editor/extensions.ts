import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { jsonLanguage } from "@codemirror/lang-json";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { type Scope, suggest } from "../model/completion";
import { markTemplates, theme } from "./theme";

export type Language = "template" | "expression" | "script" | "json" | "yaml" | "file";

function completeFrom(scope: () => Scope, isTemplate: boolean): Extension {
  const source: CompletionSource = ({ state, pos, explicit }) => {
    const before = state.sliceDoc(0, pos);
    const found = suggest(scope(), before, isTemplate);
    if (!found || !(explicit || /[\w.]$|\{\{ ?$/.test(before))) return null;
    return { from: pos - found.typed, options: found.options };
  };
  return [autocompletion({ override: [source], icons: false }), keymap.of([{ key: "Tab", run: acceptCompletion }])];
}

/** Left to itself, Chromium would carry the colours over in a `style` attribute, which the page's policy forbids. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput(event, view): boolean {
    // The editor's own idea of the selection may lag behind the browser's.
    const range = getSelection()?.isCollapsed === false ? getSelection()?.getRangeAt(0) : undefined;
    if (event.inputType !== "insertText" || !event.data || !range || view.state.readOnly) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = Math.min(view.posAtDOM(range.endContainer, range.endOffset), view.state.doc.length);
    const insert = view.state.toText(event.data);
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
    });
    return true;
  },
});

/** Tab is left to the browser, so that the keyboard is never trapped. */
export function extensionsFor(language: Language, scope: () => Scope): Extension {
  const oneLine = keymap.of([{ key: "Enter", run: (): boolean => true }]);
  const closing = [closeBrackets(), keymap.of(closeBracketsKeymap)];
  const onlyBraces = EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["{"] } }]);
  const code = [javascriptLanguage, closing, bracketMatching(), indentOnInput()];
  const own: Record<Language, Extension> = {
    template: [markTemplates, closing, onlyBraces, completeFrom(scope, true), oneLine],
    expression: [code, completeFrom(scope, false), oneLine],
    script: [code, lineNumbers(), completeFrom(scope, false)],
    json: [jsonLanguage, closing, bracketMatching()],
    yaml: [yamlLanguage, markTemplates, completeFrom(scope, true)],
    file: [yamlLanguage, markTemplates, lineNumbers(), highlightActiveLine()],
  };
  // The page has its own use for Mod-Enter.
  const keys = [...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap];
  const wrapping = language === "file" ? [] : EditorView.lineWrapping;
  return [
    own[language],
    wrapping,
    theme,
    typeOverSelection,
    history(),
    keymap.of(keys),
    tooltips({ position: "fixed" }),
  ];
}
