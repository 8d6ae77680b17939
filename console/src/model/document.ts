import { type Document, parseDocument, type ToStringOptions } from "yaml";
import { type Data, dataAt, type Path } from "./data";
import { carryChanges } from "./merge";

export type Edit = (document: Document) => void;

export interface Parsed {
  document: Document;
  data: Data;
  /** Why the text is not YAML. `data` is null then. */
  error?: string;
}

function read(text: string): Document {
  return parseDocument(text, { schema: "failsafe", customTags: ["null"], merge: true });
}

export function parse(text: string): Parsed {
  const document = read(text);
  try {
    if (document.errors[0]) throw document.errors[0];
    // The round trip refuses an alias that stands inside its own anchor.
    const data = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 }) ?? null)) as Data;
    return { document, data };
  } catch (error) {
    return { document, data: null, error: (error as Error).message.replace(/:?\n.*/s, "") };
  }
}

function styleOf(text: string): ToStringOptions {
  return {
    indent: /^\w+:.*\n(?:\s*(?:#.*)?\n)*( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2,
    indentSeq: !/^( *)\w+: *\n\1- /m.test(text),
    flowCollectionPadding: false,
    lineWidth: 0,
    nullStr: "",
    doubleQuotedMinMultiLineLength: Infinity,
  };
}

/** Gives `text` after `edit`. Comments and order stay, and lines that the edit does not touch keep every byte. */
export function applyEdit(text: string, edit: Edit): string {
  const style = styleOf(text);
  const document = read(text);
  const before = document.toString(style);
  edit(document);
  const after = document.toString(style);
  if (before === text) return after;
  const merged = carryChanges(text, before, after);
  // Old lines and new ones may not fit together, where the file indents in more than one way.
  const reread = read(merged);
  if (reread.errors.length > 0) return after;
  const reprinted = reread.toString(style);
  return reprinted === after || reprinted === read(after).toString(style) ? merged : after;
}

/** One value as YAML of its own. It is printed from the file's node where it can be, which knows what was quoted. */
export function yamlAt({ document, data }: Parsed, path: Path): string {
  const value = dataAt(data, path);
  if (value === null) return "";
  const part = read("");
  try {
    part.contents = part.createNode(document.getIn(path, true) ?? value);
    return part.toString(styleOf("")).trimEnd();
  } catch {
    // It holds an alias of something outside it.
    part.contents = part.createNode(value);
    return part.toString(styleOf("")).trimEnd();
  }
}
