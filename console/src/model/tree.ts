// Finds and makes the nodes of a YAML document that an edit is about to change.
import { type Document, isAlias, isCollection, isMap, isNode, isScalar, isSeq } from "yaml";
import { type Node, visit, YAMLMap, YAMLSeq } from "yaml";
import type { Key, Path } from "./data";

export type Collection = YAMLMap | YAMLSeq;

const sectionOrder = ["connections", "queues", "pipelines", "operations", "tests"];

export function copyOf(node: Node): Node {
  const copy = node.clone() as Node;
  visit(copy, { Value: (_, each) => void (each.anchor = undefined) });
  return copy;
}

function resolve(document: Document, node: unknown): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}

/** What `map` gets for `key` through `<<`. */
function inherited(document: Document, map: YAMLMap, key: Key): unknown {
  const merged = map.items.find((pair) => isScalar(pair.key) && pair.key.source === "<<")?.value;
  for (const each of isSeq(merged) ? merged.items : [merged]) {
    const source = resolve(document, each);
    const found = isMap(source) ? (source.get(key, true) ?? inherited(document, source, key)) : undefined;
    if (found) return found;
  }
  return undefined;
}

/** The child, as a node that may be changed. What is shared by an alias is copied, so its other uses stay. */
export function ownChild(document: Document, parent: Collection, key: Key): Node | undefined {
  const own: unknown = parent.get(key, true);
  if (isNode(own) && !isAlias(own)) return own;
  const shared = resolve(document, own ?? (isMap(parent) ? inherited(document, parent, key) : undefined));
  return isNode(shared) ? copyOf(shared) : undefined;
}

function keepComments(old: unknown, node: Node): void {
  if (!isNode(old) || old === node) return;
  node.spaceBefore = old.spaceBefore;
  // These have no one line for a comment to end.
  const isBlock = isCollection(node) && !node.flow;
  node.commentBefore = [old.commentBefore, isBlock && old.comment].filter(Boolean).join("\n") || undefined;
  node.comment = isBlock ? undefined : old.comment;
  if (!isAlias(old) && !isAlias(node)) node.anchor = old.anchor;
}

function addSection(document: Document, root: YAMLMap, name: string, node: Node): void {
  const pair = document.createPair<Node, Node>(name, node);
  const later = sectionOrder.slice(sectionOrder.indexOf(name) + 1);
  const index = root.items.findIndex(({ key }) => isScalar(key) && later.includes(String(key.value)));
  const next = root.items[index]?.key;
  // A comment on the first key is likely the file's heading, which stays on top.
  const goesBefore = isNode(next) && (index > 0 || !next.commentBefore);
  pair.key.spaceBefore = goesBefore ? index > 0 : root.items.length > 0;
  if (goesBefore) next.spaceBefore = true;
  root.items.splice(goesBefore ? index : root.items.length, 0, pair);
}

export function put(document: Document, parent: Collection, key: Key, node: Node): void {
  const old: unknown = parent.get(key, true);
  keepComments(old, node);
  if (parent === document.contents && isMap(parent) && !parent.has(key)) {
    addSection(document, parent, String(key), node);
  } else {
    parent.set(isMap(parent) && !parent.has(key) ? document.createNode(key) : key, node);
  }
}

export function unfold(collection: Collection): void {
  if (!collection.flow) return;
  collection.flow = false;
  collection.commentBefore = [collection.commentBefore, collection.comment].filter(Boolean).join("\n") || undefined;
  collection.comment = undefined;
}

/**
 * The collections from the root down to `path`, made where they are missing. The last is the kind that takes `key`.
 * An empty `{}` or `[]` is unfolded, since it is about to be filled.
 */
export function collectionsTo(document: Document, path: Path, key: Key): Collection[] {
  if (!isMap(document.contents)) {
    const root = new YAMLMap(document.schema);
    keepComments(document.contents, root);
    document.contents = root;
  }
  let parent: Collection = document.contents;
  const chain = [parent];
  for (const [depth, step] of path.entries()) {
    if (parent.items.length === 0) unfold(parent);
    const Kind: new (schema: Document["schema"]) => Collection =
      typeof (path[depth + 1] ?? key) === "number" ? YAMLSeq : YAMLMap;
    const found = ownChild(document, parent, step);
    const next = found instanceof Kind ? found : new Kind(document.schema);
    put(document, parent, step, next);
    chain.push((parent = next));
  }
  if (parent.items.length === 0) unfold(parent);
  return chain;
}
