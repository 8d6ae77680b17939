// The YAML editing model, with no browser.
import { expect, test } from "@playwright/test";
import type { Field } from "../src/api/types";
import { suggest } from "../src/model/completion";
import { type Data, dataAt, type DataMap, isMap, listOf, type Path, startsWith } from "../src/model/data";
import { applyEdit, type Edit, parse } from "../src/model/document";
import { duplicate, insert, move, pathAfterMove, remove, rename, set } from "../src/model/edits";
import { indentJson } from "../src/model/json";
import { entryPlace, fieldPlace, write } from "../src/model/place";
import { locate } from "../src/model/problems";

const file = `# Orders, from the shop to billing.

queues:
  orders:                           # the main one
    visibility_timeout: 30s         # aligned
    dead_letter: { queue: dead,  after: 5 }
  dead: {retention: 14d}

pipelines:
  intake:
    trigger:
      http: {path: /orders}
    steps:
      # first
      - function: |
          if (!(body.total > 0)) throw new Error("total must be positive");
      # second
      - set: {id: 12345678901234567890, rate: 1.50}   # exact
      - switch:
          - when: body.big
            steps: [{sqs_send: orders}]
          - steps:
              - print
`;
const steps = ["pipelines", "intake", "steps"];

test("an edit changes its own line and no other", () => {
  const edited = applyEdit(file, set(["queues", "dead", "retention"], "7d"));
  expect(edited).toBe(file.replace("14d", "7d"));
});

test("a file's own way of indenting is kept", () => {
  const wide = "pipelines:\n    a:\n        steps:\n            - print\n";
  expect(applyEdit(wide, insert(["pipelines", "a", "steps"], 1, { log: "hi" }))).toBe(`${wide}            - log: hi\n`);
  const flush = "pipelines:\n  a:\n    steps:\n    - print\n";
  expect(applyEdit(flush, insert(["pipelines", "a", "steps"], 1, { log: "hi" }))).toBe(`${flush}    - log: hi\n`);
});

test("a step's comment moves with it", () => {
  const edited = applyEdit(file, move([...steps, 0], steps, 2));
  expect(edited).toMatch(/# second\n +- set.*# exact\n +# first\n +- function/);
});

test("an empty file, or one of comments alone, can be built on", () => {
  const add = set(["queues", "a"], {});
  expect(applyEdit("", add)).toBe("queues:\n  a: {}\n");
  expect(applyEdit("# mine\n", add)).toMatch(/^# mine\n+queues:\n {2}a: \{\}\n$/);
  expect(applyEdit("pipelines: {}\n", add)).toBe("queues:\n  a: {}\n\npipelines: {}\n");
});

test("changing what an alias or a merge key shares leaves its other uses alone", () => {
  const shared = "queues:\n  a: &base {delay: 1s, tags: {x: y}}\n  b: *base\n  c: {<<: *base}\n";
  const original = parse(shared).data;
  for (const key of ["b", "c"]) {
    const { data } = parse(applyEdit(shared, set(["queues", key, "tags", "z"], "new")));
    expect(dataAt(data, ["queues", key])).toEqual({ delay: "1s", tags: { x: "y", z: "new" } });
    expect(dataAt(data, ["queues", "a"])).toEqual(dataAt(original, ["queues", "a"]));
  }
  expect(dataAt(parse(applyEdit(shared, remove(["queues", "c", "delay"]))).data, ["queues", "c", "delay"])).toBeNull();
});

test("a shorthand stays short until it needs a second setting", () => {
  const queue: Field = { name: "queue", help: "", type: { kind: "queue" }, form: "shorthand" };
  const delay: Field = { name: "delay", help: "", type: { kind: "duration" } };
  const text = "send: orders # why\n";
  const writing = (field: Field, value: string): string =>
    applyEdit(text, write(fieldPlace(entryPlace(parse(text).data, ["send"]), [queue, delay], field), value));
  expect(writing(queue, "billing")).toBe("send: billing # why\n");
  expect(writing(delay, "5s")).toBe("send:\n  # why\n  queue: orders\n  delay: 5s\n");
});

test("what is not YAML is reported", () => {
  expect(parse("a: [1").error).toBeTruthy();
  expect(parse("a: &x [*x]").error).toBeTruthy();
  expect(parse("a: *missing").error).toBeTruthy();
});

test("a problem finds its setting, also after text that is not ASCII", () => {
  const text = "queues:\n  a: {name: éééééé, fifo: 7, delay: 1}\n";
  const column = Buffer.from(text.split("\n")[1]).indexOf("7") + 1;
  const [found] = locate(text, parse(text), [{ line: 2, column, severity: "error", text: "" }]);
  expect(found.path).toEqual(["queues", "a", "fifo"]);
});

test("completion follows the sample, and in a template only inside the braces", () => {
  const scope = { body: { items: [{ sku: "a" }], total: 3 } };
  expect(suggest(scope, "1 + body.items[0].s", false)).toEqual({
    typed: 1,
    options: [{ label: "sku", detail: '"a"' }],
  });
  expect(suggest(scope, "id {{ body?.", true)?.options.map(({ label }) => label)).toEqual(["items", "total"]);
  expect(suggest(scope, "{{ 1 }} body.", true)).toBeUndefined();
});

test("indenting JSON keeps every digit", () => {
  const shown = indentJson('{"id":12345678901234567890,"a":["x\\",",{}]}').map(({ text }) => text);
  expect(shown.join("")).toBe('{\n  "id": 12345678901234567890,\n  "a": [\n    "x\\",",\n    {}\n  ]\n}');
});

const fragments = [
  "a",
  " ",
  "\n",
  "#",
  ": ",
  "{{ x }}",
  "'",
  '"',
  "\\",
  "-",
  "?",
  ",",
  "]",
  "null",
  "é",
  "\t",
  "*",
  "|",
];

class Dice {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  of<Item>(items: Item[]): Item {
    return items[this.below(items.length)];
  }

  text(): string {
    return Array.from({ length: 1 + this.below(5) }, () => this.of(fragments)).join("");
  }
}

function pathsIn(data: Data, path: Path = []): Path[] {
  const children = Array.isArray(data) ? [...data.entries()] : isMap(data) ? Object.entries(data) : [];
  return [path, ...children.flatMap(([key, value]) => pathsIn(value, [...path, key]))];
}

/** Makes a random change to `model`, and gives the edit that should make the same one. */
function changeAtRandom(model: Data, dice: Dice, mayRemove: boolean): Edit {
  const paths = pathsIn(model).filter((path) => path.length > 1);
  const lists = paths.filter((path) => Array.isArray(dataAt(model, path)));
  const path = dice.of(paths);
  const [key, parent, value] = [path.at(-1), dataAt(model, path.slice(0, -1)), dataAt(model, path)];
  const list = dice.of(lists.filter((each) => !startsWith(each, path)));
  const [text, roll] = [dice.text(), dice.below(4)];
  if (typeof key === "number" && Array.isArray(parent)) {
    if (roll === 0 && mayRemove) return (parent.splice(key, 1), remove(path));
    if (roll === 1) return (parent.splice(key + 1, 0, structuredClone(value)), duplicate(path));
    if (roll === 2) return (parent.splice(key, 0, { log: text }), insert(path.slice(0, -1), key, { log: text }));
    const target = listOf(dataAt(model, list));
    const index = dice.below(target.length + 1);
    parent.splice(key, 1);
    target.splice(target === parent && key < index ? index - 1 : index, 0, value);
    expect(dataAt(model, pathAfterMove(path, list, index))).toBe(value);
    return move(path, list, index);
  }
  const [map, name] = [parent as DataMap, `key${dice.below(1e9)}`];
  if (roll === 0 && mayRemove && path.length > 3) return (Reflect.deleteProperty(map, String(key)), remove(path));
  if (roll === 1) return ((map[name] = value), Reflect.deleteProperty(map, String(key)), rename(path, name));
  const written = typeof value === "string" ? String(key) : name;
  map[written] = text;
  return set([...path.slice(0, -1), written], text);
}

test("random edits mean what they say, and lose no comment", () => {
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 40); seed++) {
    const dice = new Dice(seed);
    const mayRemove = seed % 2 === 0;
    const model = parse(file).data;
    let text = file;
    for (let count = 0; count < 12; count++) {
      const before = text;
      text = applyEdit(text, changeAtRandom(model, dice, mayRemove));
      expect(parse(text).data, `seed ${seed} made\n${text}\nfrom\n${before}`).toEqual(model);
    }
    const comments = mayRemove ? [] : (file.match(/# .*/g) ?? []);
    expect(
      comments.filter((comment) => !text.includes(comment)),
      `seed ${seed}:\n${text}`,
    ).toEqual([]);
  }
});
