import { isMap, isNode, isScalar, isSeq } from "yaml";
import type { Problem } from "../api/types";
import { type Key, type Path, samePath, startsWith } from "./data";
import type { Parsed } from "./document";
import type { Step } from "./flow";

export interface Located extends Problem {
  offset: number;
  path: Path;
}

function pathAt(node: unknown, offset: number): Key[] {
  const begins = (each: unknown): boolean => isNode(each) && (each.range?.[0] ?? Infinity) <= offset;
  if (isSeq(node)) {
    const index = node.items.findLastIndex(begins);
    return index < 0 ? [] : [index, ...pathAt(node.items[index], offset)];
  }
  const pair = isMap(node) ? node.items.findLast(({ key }) => begins(key)) : undefined;
  return pair && isScalar(pair.key) ? [String(pair.key.value), ...pathAt(pair.value, offset)] : [];
}

/** Finds the setting that each of `check`'s problems is about. */
export function locate(text: string, { document }: Parsed, problems: Problem[]): Located[] {
  const lines = text.split("\n");
  let next = 0;
  const starts = lines.map((line) => (next += line.length + 1) - line.length - 1);
  return problems.map((problem) => {
    // The engine counts columns in bytes.
    const bytes = new TextEncoder().encode(lines[problem.line - 1]).subarray(0, problem.column - 1);
    const offset = (starts[problem.line - 1] ?? text.length) + new TextDecoder().decode(bytes).length;
    return { ...problem, offset, path: pathAt(document.contents, offset) };
  });
}

export function problemsUnder(problems: Located[], path: Path): Located[] {
  return problems.filter((problem) => startsWith(problem.path, path));
}

/** Without those of the steps inside it. */
export function ownProblems({ place, branches, handler }: Step, problems: Located[]): Located[] {
  const inner = [...branches, ...(handler ? [handler] : [])].flatMap((branch) => branch.steps);
  return problemsUnder(problems, place.path).filter(({ path }) => !inner.some((s) => startsWith(path, s.place.path)));
}

/**
 * Which of the settings of the map at `parent` a problem is about. One that is missing has no place in the file, so its
 * problem lies on the map and names it.
 */
export function ownerOf<Setting extends { name: string; path: Path }>(
  problem: Located,
  parent: Path,
  settings: Setting[],
): Setting | undefined {
  const named = samePath(problem.path, parent)
    ? [...problem.text.matchAll(/(?:needs|set) `(\w+)`/g)].map(([, name]) => settings.find((s) => s.name === name))
    : [];
  const holders = settings.filter((setting) => startsWith(problem.path, setting.path));
  return named.find(Boolean) ?? holders.sort((one, other) => other.path.length - one.path.length)[0];
}
