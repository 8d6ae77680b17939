import { type Document, isNode, isScalar, type Node, visit, YAMLMap, type YAMLSeq } from "yaml";
import type { Data, Key, Path } from "./data";
import type { Edit } from "./document";
import { type Collection, collectionsTo, copyOf, ownChild, put, unfold } from "./tree";

interface Holder {
  parent: Collection;
  key: Key;
  chain: Collection[];
}

function holderOf(document: Document, path: Path): Holder {
  const key = path.at(-1) ?? "";
  const chain = collectionsTo(document, path.slice(0, -1), key);
  return { parent: chain.at(-1) as Collection, key, chain };
}

function listAt(document: Document, path: Path): YAMLSeq {
  const chain = collectionsTo(document, path, 0);
  chain.forEach(unfold);
  const list = chain.at(-1) as YAMLSeq;
  // The parser gives the first item's comment to the list. It should follow its item.
  const first = list.items[0];
  if (isNode(first) && list.commentBefore && !first.commentBefore) {
    first.commentBefore = list.commentBefore;
    list.commentBefore = undefined;
  }
  return list;
}

function nodeFor(document: Document, value: Data | Node): Node {
  const node = isNode(value) ? value : document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Scalar(_, scalar): void {
      const text = typeof scalar.value === "string" ? scalar.value : "";
      // Block scalars cannot hold these faithfully, and yaml-cpp ends a plain one at a `?` between braces.
      if (/^\s|\r|\n[ \t]+\n*$|^[^\n]*\?[^\n]*$/.test(text)) scalar.type = "QUOTE_DOUBLE";
      else if (text.includes("\n")) scalar.type = "BLOCK_LITERAL";
    },
  });
  return node;
}

export function all(...edits: (Edit | undefined)[]): Edit {
  return (document) => edits.forEach((edit) => edit?.(document));
}

export function set(path: Path, value: Data | Node): Edit {
  return (document) => {
    const { parent, key, chain } = holderOf(document, path);
    const node = nodeFor(document, value);
    if (isScalar(node) && node.type === "BLOCK_LITERAL") chain.forEach(unfold);
    put(document, parent, key, node);
  };
}

export function remove(path: Path): Edit {
  return (document) => {
    const { parent, key } = holderOf(document, path);
    if (typeof key === "number") listAt(document, path.slice(0, -1));
    parent.delete(key);
    // A null hides what the map still inherits through `<<`.
    if (typeof key === "string" && ownChild(document, parent, key)) put(document, parent, key, nodeFor(document, null));
    if (parent.items.length === 0) parent.flow = true;
  };
}

export function insert(list: Path, index: number, value: Data): Edit {
  return (document) => void listAt(document, list).items.splice(index, 0, nodeFor(document, value));
}

export function duplicate(path: Path): Edit {
  return (document) => {
    const { items } = listAt(document, path.slice(0, -1));
    const index = Number(path.at(-1));
    items.splice(index + 1, 0, copyOf(items[index] as Node));
  };
}

/** Moves an item of a list to before what is now at `index` of `list`. Its comments go with it. */
export function move(from: Path, list: Path, index: number): Edit {
  return (document) => {
    const target = listAt(document, list);
    const source = listAt(document, from.slice(0, -1));
    const old = Number(from.at(-1));
    const moved = source.items.splice(old, 1);
    target.items.splice(source === target && old < index ? index - 1 : index, 0, ...moved);
    if (source.items.length === 0) source.flow = true;
  };
}

/** Where the item is after `move`. */
export function pathAfterMove(from: Path, list: Path, index: number): Path {
  const depth = from.length - 1;
  const shares = from.slice(0, depth).every((key, at) => key === list[at]);
  return [...list, index].map((key, at) =>
    shares && at === depth && Number(key) > Number(from[depth]) ? Number(key) - 1 : key,
  );
}

export function rename(path: Path, name: string): Edit {
  return (document) => {
    const { parent, key } = holderOf(document, path);
    for (const pair of (parent as YAMLMap).items) {
      if (isScalar(pair.key) && pair.key.value === key) pair.key.value = name;
    }
  };
}

/** Writes a shorthand out: `log: hello` becomes `log: {message: hello}`. */
export function wrap(path: Path, name: string): Edit {
  return (document) => {
    const { parent, key } = holderOf(document, path);
    const value = ownChild(document, parent, key) ?? nodeFor(document, null);
    const map = new YAMLMap(document.schema);
    put(document, parent, key, map);
    value.comment = value.commentBefore = value.spaceBefore = undefined;
    map.add(document.createPair(name, copyOf(value)));
  };
}
