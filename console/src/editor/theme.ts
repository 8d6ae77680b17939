import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "token-key" },
  { tag: tags.propertyName, class: "token-key" },
  { tag: [tags.string, tags.regexp], class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null, tags.labelName], class: "token-literal" },
  { tag: tags.keyword, class: "token-keyword" },
  { tag: tags.comment, class: "token-comment" },
]);

const templates = new MatchDecorator({
  regexp: /\{\{.*?\}\}/g,
  decoration: Decoration.mark({ class: "token-template" }),
});

export const markTemplates: Extension = ViewPlugin.define(
  (view) => ({
    marks: templates.createDeco(view),
    update(update: ViewUpdate): void {
      this.marks = templates.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** The rest of the look is in styles/editor.css. */
export const theme: Extension = [
  syntaxHighlighting(colours),
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? ""),
];
