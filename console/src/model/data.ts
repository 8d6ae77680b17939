/** The file as plain data. Every scalar is text, as it is to the engine, so no number is ever respelled. */
export type Data = null | string | Data[] | DataMap;
export interface DataMap {
  [key: string]: Data;
}

export type Key = string | number;
export type Path = readonly Key[];

export function isMap(data: Data): data is DataMap {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

export function child(data: Data, key: Key): Data {
  if (Array.isArray(data)) return typeof key === "number" ? (data[key] ?? null) : null;
  return isMap(data) && Object.hasOwn(data, key) ? (data[key] ?? null) : null;
}

export function dataAt(data: Data, path: Path): Data {
  return path.reduce<Data>(child, data);
}

export function textOf(data: Data): string {
  return typeof data === "string" ? data : "";
}

export function listOf(data: Data): Data[] {
  return Array.isArray(data) ? data : [];
}

export function keysOf(data: Data): string[] {
  return isMap(data) ? Object.keys(data) : [];
}

export function isTrue(data: Data): boolean {
  return /^(true|yes|on)$/i.test(textOf(data));
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}

export function samePath(one: Path, other: Path): boolean {
  return one.length === other.length && startsWith(one, other);
}

export function idOf(path: Path): string {
  return JSON.stringify(path);
}

/** `name`, or else `name-2`, `name-3`... */
export function unusedName(name: string, taken: string[], separator = "-"): string {
  let candidate = name;
  for (let count = 2; taken.includes(candidate); count++) candidate = `${name}${separator}${count}`;
  return candidate;
}
