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
  /** Its panel takes the focus, since it came from the palette or was opened by keyboard. */
  focusesPanel?: boolean;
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

function cardAt(path: Path): HTMLElement | null {
  return document.querySelector(`[data-id=${CSS.escape(idOf(path))}] button`);
}

/** Once the graph has been drawn again. */
export function focusCard(path: Path): void {
  requestAnimationFrame(() => cardAt(path)?.focus());
}

export function focusNeighbour(path: Path, by: -1 | 1): void {
  const cards = [...document.querySelectorAll<HTMLElement>("button.node")];
  cards[cards.indexOf(cardAt(path) as HTMLElement) + by]?.focus();
}

/** The panel of a step that has moved is made anew, so the focus cannot stay in it. */
function follow(path: Path): void {
  select(path);
  focusCard(path);
}

export function addStep({ branch, index }: Gap, spec: NodeSpec): void {
  edit(all(branch.place.prepare, insert(branch.place.path, index, newNode(spec))));
  builderStore.update({ selected: [...branch.place.path, index], focusesPanel: true });
}

export function chooseTrigger(trigger: Step, spec: NodeSpec): void {
  if (trigger.name !== spec.name) edit(write(trigger.place, newNode(spec)));
  builderStore.update({ selected: trigger.place.path, focusesPanel: true });
}

export function moveStep(from: Path, list: Path, index: number): void {
  edit(move(from, list, index));
  follow(pathAfterMove(from, list, index));
}

export function canShift(path: Path, by: -1 | 1): boolean {
  return Number(path.at(-1)) + by in listOf(dataAt(draftStore.state.parsed.data, path.slice(0, -1)));
}

/** One place up or down its own list. */
export function shiftStep(path: Path, by: -1 | 1): void {
  if (canShift(path, by)) moveStep(path, path.slice(0, -1), Number(path.at(-1)) + (by > 0 ? 2 : -1));
}

export function duplicateStep(path: Path): void {
  edit(duplicate(path));
  follow([...path.slice(0, -1), Number(path.at(-1)) + 1]);
}

export function removeStep(path: Path): void {
  focusNeighbour(path, -1);
  edit(remove(path));
  select(undefined);
}
