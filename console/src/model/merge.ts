import { diffArrays } from "diff";

/** Lines of the original, and how many lines the printer made of them. */
interface Stretch {
  original: string[];
  printed: number;
}

function align(original: string[], printed: string[]): Stretch[] {
  const squeeze = (line: string): string => line.replace(/\s/g, "");
  const stretches: Stretch[] = [];
  let unmatched: Stretch | undefined;
  let next = 0;
  for (const { added, removed, count } of diffArrays(original.map(squeeze), printed.map(squeeze))) {
    const lines = added ? [] : original.slice(next, (next += count));
    if (added || removed) {
      if (!unmatched) stretches.push((unmatched = { original: [], printed: 0 }));
      unmatched.original.push(...lines);
      if (added) unmatched.printed += count;
    } else {
      unmatched = undefined;
      for (const line of lines) stretches.push({ original: [line], printed: 1 });
    }
  }
  return stretches;
}

/**
 * A printer respaces what it prints. `before` is `original` as printed, and `after` is the same once edited: this makes
 * just that change to `original`.
 */
export function carryChanges(original: string, before: string, after: string): string {
  const printed = before.split("\n");
  const removed = new Set<number>();
  const insertedAt = new Map<number, string[]>();
  let line = 0;
  for (const change of diffArrays(printed, after.split("\n"))) {
    if (change.added) insertedAt.set(line, change.value);
    else if (!change.removed) line += change.count;
    else for (let count = 0; count < change.count; count++) removed.add(line++);
  }

  const merged: string[] = [];
  line = 0;
  for (const stretch of align(original.split("\n"), printed)) {
    const lines = Array.from({ length: stretch.printed }, () => line++);
    const touched = lines.some((each, index) => removed.has(each) || (index > 0 && insertedAt.has(each)));
    for (const each of lines) {
      merged.push(...(insertedAt.get(each) ?? []));
      if (touched && !removed.has(each)) merged.push(printed[each] ?? "");
    }
    if (!touched) merged.push(...stretch.original);
  }
  return [...merged, ...(insertedAt.get(line) ?? [])].join("\n");
}
