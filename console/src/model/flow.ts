// A pipeline or an operation as a tree of steps.
import type { Field, FieldType, NodeSpec, Specs } from "../api/types";
import { child, type Data, dataAt, isMap, keysOf, listOf, type Path, samePath, textOf } from "./data";
import { set } from "./edits";
import { entryPlace, fieldPlace, memberPlace, type Place } from "./place";

export type Section = "pipelines" | "operations";

export interface Branch {
  label: string;
  place: Place;
  steps: Step[];
}

export interface Step {
  /** The step's whole map, with its settings. */
  place: Place;
  /** Its node's key, the spec of that if there is one, and what stands under it. */
  name: string;
  spec?: NodeSpec;
  node: Place;
  /** As the engine numbers it: `2.1`. */
  number: string;
  branches: Branch[];
  handler?: Branch;
}

export interface Flow {
  section: Section;
  name: string;
  place: Place;
  /** The fields of a pipeline or an operation. */
  fields: Field[];
  /** A pipeline's; its `handler` is that of the `defaults`. Its `name` is empty until one is chosen. */
  trigger?: Step;
  main: Branch;
}

export function sectionFields(specs: Specs, section: string): Field[] {
  return specs.file.find((field) => field.name === section)?.type.element?.fields ?? [];
}

export function holdsSteps(type: FieldType): boolean {
  if (type.kind === "steps") return true;
  return type.element ? holdsSteps(type.element) : (type.fields ?? []).some((field) => holdsSteps(field.type));
}

/** The lists of steps in a node's settings, in the order in which the engine reads them. */
function branchesIn(place: Place, type: FieldType, label: string): Omit<Branch, "steps">[] {
  const { element, fields = [] } = type;
  if (type.kind === "steps") return [{ label, place }];
  if (!holdsSteps(type)) return [];
  if (element) {
    return listOf(place.value).flatMap((item, index) => {
      const name = element.kind === "steps" ? `branch ${index + 1}` : textOf(child(item, "when")) || "otherwise";
      return branchesIn(memberPlace(place, index, []), element, name);
    });
  }
  return fields.flatMap((field) => branchesIn(fieldPlace(place, fields, field), field.type, label));
}

class Reader {
  constructor(
    private readonly specs: Specs,
    private readonly file: Data,
  ) {}

  /** `count` holds the last number given at this level. */
  branch(label: string, place: Place, prefix: string, count = { last: 0 }): Branch {
    const read = (_: Data, index: number): Step => this.step(memberPlace(place, index, {}), prefix + ++count.last);
    return { label, place, steps: listOf(place.value).map(read) };
  }

  handler(label: string, policy: Place, prefix: string, count?: { last: number }): Branch | undefined {
    const place = memberPlace(policy, "on_error", []);
    return Array.isArray(place.value) ? this.branch(label, place, prefix, count) : undefined;
  }

  private step(written: Place, number: string): Step {
    // `- print` is short for `- print:`.
    const bare = typeof written.value === "string" ? { [written.value]: null } : undefined;
    const place = bare ? { ...written, value: bare, prepare: set(written.path, bare) } : written;
    const keys = keysOf(place.value).filter((key) => !this.specs.stepSettings.some((field) => field.name === key));
    const spec = this.specs.steps.find((each) => keys.includes(each.name));
    const name = spec?.name ?? keys[0] ?? "";
    const node = memberPlace(place, name, null);

    const operation = name === "use" ? textOf(node.value) || textOf(child(node.value, "operation")) : "";
    const count = { last: listOf(dataAt(this.file, ["operations", operation, "steps"])).length };
    const branches = branchesIn(node, { kind: "object", fields: spec?.fields }, "each item").map((each) =>
      this.branch(each.label, each.place, `${number}.`, count),
    );
    return { place, name, spec, node, number, branches, handler: this.handler("on error", place, `${number}.`, count) };
  }
}

export function readFlow(specs: Specs, file: Data, section: Section, name: string): Flow {
  const reader = new Reader(specs, file);
  const place = entryPlace(file, [section, name]);
  const main = reader.branch("", memberPlace(place, "steps", []), "");
  const flow: Flow = { section, name, place, fields: sectionFields(specs, section), main };
  if (section === "operations") return flow;
  const trigger = memberPlace(place, "trigger", null);
  const kind = keysOf(trigger.value)[0] ?? "";
  flow.trigger = {
    place: trigger,
    name: kind,
    spec: specs.triggers.find((spec) => spec.name === kind),
    node: memberPlace(trigger, kind, null),
    number: "",
    branches: [],
    handler: reader.handler("on any error", memberPlace(place, "defaults", {}), "defaults."),
  };
  return flow;
}

function withDescendants(step: Step): Step[] {
  const lists = step.handler ? [...step.branches, step.handler] : step.branches;
  return [step, ...lists.flatMap((branch) => branch.steps.flatMap(withDescendants))];
}

/** In the order of the file, with the trigger first. */
export function allSteps(flow: Flow): Step[] {
  return [...(flow.trigger ? [flow.trigger] : []), ...flow.main.steps].flatMap(withDescendants);
}

export function findStep(flow: Flow, path: Path): Step | undefined {
  return allSteps(flow).find((step) => samePath(step.place.path, path));
}

/** A field that may stand beside its node does so, unless the file has it inside. */
export function parameterPlace(step: Step, field: Field): Place {
  const fields = step.spec?.fields ?? [];
  const isBeside = field.form === "beside" && child(step.node.value, field.name) === null;
  return isBeside ? fieldPlace(step.place, [], field) : fieldPlace(step.node, fields, field);
}

export function parameter(step: Step, name: string): Data {
  const field = step.spec?.fields.find((each) => each.name === name);
  return field ? parameterPlace(step, field).value : null;
}

/** What a new value starts as: empty, but with room for its steps. */
export function blank(type: FieldType): Data {
  if (type.kind === "steps") return [];
  if (type.kind === "script") return "// Change body, attributes or vars, or return a new body.\n";
  if (type.kind === "list" && type.element && holdsSteps(type)) {
    return [firstCase(type.element), blank(type.element)];
  }
  const filled = (type.fields ?? []).filter((field) => blank(field.type) !== null);
  if (filled[0]?.form === "whole" || filled[0]?.form === "shorthand") return blank(filled[0].type);
  return filled.length > 0 ? Object.fromEntries(filled.map((field) => [field.name, blank(field.type)])) : null;
}

/** A blank branch. If it is a case, it has a condition, so that others may follow it. */
export function firstCase(type: FieldType): Data {
  const branch = blank(type);
  return isMap(branch) ? { when: "true", ...branch } : branch;
}

export function newNode(spec: NodeSpec): Data {
  return { [spec.name]: blank({ kind: "object", fields: spec.fields }) };
}
