/** What expressions can see, by name, with sample values. */
export type Scope = Record<string, unknown>;

export interface Suggestions {
  /** How many characters before the cursor they replace. */
  typed: number;
  options: { label: string; detail: string }[];
}

function preview(value: unknown): string {
  if (Array.isArray(value)) return `array of ${value.length}`;
  if (typeof value === "object" && value !== null) return "object";
  return value === undefined ? "" : JSON.stringify(value).slice(0, 32);
}

function member(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? (value as Scope)[name] : undefined;
}

/** The names that could follow `before`, the text up to the cursor. In a template, only inside `{{ }}`. */
export function suggest(scope: Scope, before: string, isTemplate: boolean): Suggestions | undefined {
  if (isTemplate && before.lastIndexOf("{{") <= before.lastIndexOf("}}")) return undefined;
  const [, chain = "", word = ""] = /((?:[\w$]+(?:\[\d+\])*\??\.)*)([\w$]*)$/.exec(before.slice(-200)) ?? [];
  const owner = (chain.match(/[\w$]+/g) ?? []).reduce<unknown>(member, scope);
  if (typeof owner !== "object" || owner === null) return undefined;
  const names = Array.isArray(owner) ? ["length"] : Object.keys(owner).filter((name) => /^[a-z_$][\w$]*$/i.test(name));
  return { typed: word.length, options: names.map((label) => ({ label, detail: preview(member(owner, label)) })) };
}
