import type { NodeSpec } from "../api/types";
import { dataAt, idOf, listOf, type Path } from "../model/data";
import { all, duplicate, insert, move, pathAfterMove, remove } from "../model/edits";
import { type Branch, newNode, type Step } from "../model/flow";
import { write } from "../model/place";
import { draftStore, edit } from "../state/draft";
import { Store } from "../state/store";

export interface Gap {
  branch: Branch;
  index: number;
}

interface BuilderState {
  /** The path of a step, of the trigger, or of the whole pipeline for its own settings. */
  selected?: Path;
  /** It came from the palette just now. */
  isNew?: boolean;
  /** What the palette is open for. */
  adding?: Gap | "trigger";
  /** The id of the slot under a dragged step. */
  dropSlot?: string;
  trying: boolean;
  showsYaml: boolean;
}

export const builderStore = new Store<BuilderState>({ trying: false, showsYaml: false });

export function select(selected?: Path): void {
  builderStore.update({ selected });
}

/** Once the graph has been drawn again. */
export function focusCard(path: Path): void {
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>(`[data-id=${CSS.escape(idOf(path))}] button`)?.focus(),
  );
}

export function addStep({ branch, index }: Gap, spec: NodeSpec): void {
  edit(all(branch.place.prepare, insert(branch.place.path, index, newNode(spec))));
  builderStore.update({ selected: [...branch.place.path, index], isNew: true });
}

export function chooseTrigger(trigger: Step, spec: NodeSpec): void {
  if (trigger.name !== spec.name) edit(write(trigger.place, newNode(spec)));
  builderStore.update({ selected: trigger.place.path, isNew: true });
}

export function moveStep(from: Path, list: Path, index: number): Path {
  edit(move(from, list, index));
  const path = pathAfterMove(from, list, index);
  select(path);
  return path;
}

export function canShift(path: Path, by: -1 | 1): boolean {
  return Number(path.at(-1)) + by in listOf(dataAt(draftStore.state.parsed.data, path.slice(0, -1)));
}

/** One place up or down its own list. */
export function shiftStep(path: Path, by: -1 | 1): Path {
  return canShift(path, by) ? moveStep(path, path.slice(0, -1), Number(path.at(-1)) + (by > 0 ? 2 : -1)) : path;
}

export function duplicateStep(path: Path): void {
  edit(duplicate(path));
  select([...path.slice(0, -1), Number(path.at(-1)) + 1]);
}

export function removeStep(path: Path): void {
  edit(remove(path));
  select(undefined);
}
