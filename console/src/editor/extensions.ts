import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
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

/** Tab is left to the browser, so that the keyboard is never trapped. */
export function extensionsFor(language: Language, scope: () => Scope): Extension {
  const oneLine = keymap.of([{ key: "Enter", run: (): boolean => true }]);
  const code = [javascriptLanguage, bracketMatching(), indentOnInput()];
  const own: Record<Language, Extension> = {
    template: [markTemplates, completeFrom(scope, true), oneLine],
    expression: [code, completeFrom(scope, false), oneLine],
    script: [code, lineNumbers(), completeFrom(scope, false)],
    json: code,
    yaml: [yamlLanguage, markTemplates, completeFrom(scope, true)],
    file: [yamlLanguage, markTemplates, lineNumbers(), highlightActiveLine()],
  };
  // The page has its own use for Mod-Enter.
  const keys = [...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap];
  const wrapping = language === "file" ? [] : EditorView.lineWrapping;
  return [own[language], wrapping, theme, history(), keymap.of(keys), tooltips({ position: "fixed" })];
}
