// Lays a pipeline out from top to bottom. Steps nest, so each is a block around a vertical spine.
import { idOf } from "../model/data";
import type { Branch, Flow, Step } from "../model/flow";
import { arrowHead, type Box, type Point, rounded, type Wire } from "./geometry";

export interface Card extends Box {
  kind: "card";
  step: Step;
}

/** Where a step can be added or dropped: before the one at `index`. */
export interface Slot extends Box {
  kind: "slot";
  branch: Branch;
  index: number;
}

export interface Label extends Box {
  kind: "label";
  text: string;
  tone: Wire["tone"];
}

export interface FlowLayout {
  parts: (Card | Slot | Label)[];
  wires: Wire[];
}

const card = { width: 256, height: 58 };
const slotSize = 22;
const endButton = { width: 120, height: 30 };
const stepGap = 44;
const columnGap = 36;
const loopMargin = 24;
const labelHeight = 22;
/** The width of a column with no steps. */
const narrow = 150;

/** How far a block reaches on each side of its spine. */
interface Reach {
  left: number;
  right: number;
}

interface Column {
  /** With none, it is the way past a `switch` in which nothing matched. */
  branch?: Branch;
  /** From the parent's spine. */
  offset: number;
}

const isLoop = (step: Step): boolean => step.name === "for_each";

function reachOfBranch(branch?: Branch): Reach {
  const reaches = branch?.steps.map(reachOfStep) ?? [];
  return {
    left: Math.max(narrow / 2, ...reaches.map(({ left }) => left)),
    right: Math.max(narrow / 2, ...reaches.map(({ right }) => right)),
  };
}

function columnsOf(step: Step): Reach & { columns: Column[] } {
  const fallsThrough =
    step.name === "switch" && step.branches.length > 0 && step.branches.at(-1)?.label !== "otherwise";
  let edge = 0;
  const spines = [...step.branches, ...(fallsThrough ? [undefined] : [])].map((branch) => {
    const { left, right } = reachOfBranch(branch);
    edge += left + right + columnGap;
    return { branch, offset: edge - right - columnGap };
  });
  const middle = ((spines[0]?.offset ?? 0) + (spines.at(-1)?.offset ?? 0)) / 2;
  return {
    columns: spines.map(({ branch, offset }) => ({ branch, offset: offset - middle })),
    left: Math.max(card.width / 2, middle) + (isLoop(step) ? loopMargin : 0),
    right: Math.max(card.width / 2, edge - columnGap - middle),
  };
}

function reachOfStep(step: Step): Reach {
  const { left, right } = columnsOf(step);
  const handler = step.handler && reachOfBranch(step.handler);
  return { left, right: handler ? right + columnGap + handler.left + handler.right : right };
}

/** Each method draws downward from `[x, y]`, and gives the y at which it ended. */
class Drawing implements FlowLayout {
  parts: FlowLayout["parts"] = [];
  wires: Wire[] = [];

  wire(tone: Wire["tone"], ...route: Point[]): void {
    this.wires.push({ path: rounded(...route), tone });
  }

  label(id: string, text: string, tone: Wire["tone"], [x, y]: Point, width: number): number {
    this.parts.push({ kind: "label", id: `label${id}`, text, tone, x: x - width / 2, y, width, height: labelHeight });
    return y + labelHeight;
  }

  card(step: Step, [x, y]: Point): number {
    this.parts.push({ kind: "card", id: idOf(step.place.path), step, x: x - card.width / 2, y, ...card });
    return y + card.height;
  }

  /** Ends at its last slot. */
  branch(branch: Branch, tone: Wire["tone"], [x, top]: Point): number {
    let y = top;
    for (let index = 0; ; index++) {
      const middle = y + stepGap / 2 - 2;
      const corner = { x: x - slotSize / 2, y: middle - slotSize / 2, width: slotSize, height: slotSize };
      this.parts.push({ kind: "slot", id: `slot${idOf([...branch.place.path, index])}`, branch, index, ...corner });
      const step = branch.steps[index];
      this.wire(tone, [x, y], [x, step ? y + stepGap - 1 : middle]);
      if (!step) return middle;
      this.wires.push({ path: arrowHead([x, y + stepGap], "down"), tone: tone === "error" ? tone : "plain" });
      y = this.step(step, tone, [x, y + stepGap]);
    }
  }

  /** `clear` is how far to the right the steps beside it reach. */
  handler(branch: Branch, [x, y]: Point, clear: number): number {
    const spine = x + clear + columnGap + reachOfBranch(branch).left;
    const top = y + card.height - 10;
    this.wire("error", [x + card.width / 2, y + card.height / 2], [spine, y + card.height / 2], [spine, top]);
    const below = this.label(idOf(branch.place.path), branch.label, "error", [spine, top], narrow);
    return this.branch(branch, "error", [spine, below]);
  }

  step(step: Step, tone: Wire["tone"], [x, y]: Point): number {
    const { columns, left, right } = columnsOf(step);
    let bottom = this.card(step, [x, y]);
    if (columns.length > 0) {
      const fork = bottom + 18;
      const ends = columns.map(({ branch, offset }, index) => {
        const top: Point = [x + offset, fork + (columns.length > 1 ? 18 : 0)];
        this.wire(tone, [x, bottom], [x, fork], [x + offset, fork], top);
        const width = branch?.steps.length ? card.width : narrow;
        const below = this.label(idOf([...step.place.path, index]), branch?.label ?? "no match", "plain", top, width);
        return branch ? this.branch(branch, tone, [x + offset, below]) : below;
      });
      const join = Math.max(...ends) + 28;
      bottom = join + 10;
      columns.forEach(({ offset }, index) =>
        this.wire(tone, [x + offset, ends[index] ?? join], [x + offset, join], [x, join], [x, bottom]),
      );
      if (isLoop(step)) {
        const entry: Point = [x - card.width / 2, y + card.height / 2];
        this.wire("loop", [x, join - 16], [x, join], [x - left, join], [x - left, entry[1]], entry);
        this.wires.push({ path: arrowHead(entry, "right"), tone: "plain" });
      }
    }
    if (!step.handler) return bottom;
    const end = Math.max(bottom, this.handler(step.handler, [x, y], right));
    this.wire(tone, [x, bottom], [x, end]);
    return end;
  }
}

export function layOutFlow({ trigger, main }: Flow): FlowLayout {
  const drawing = new Drawing();
  const top = trigger
    ? drawing.card(trigger, [0, 0])
    : drawing.label("start", "when it is used", "plain", [0, 0], narrow);
  const end = drawing.branch(main, "plain", [0, top]);
  // The last slot is a whole button.
  Object.assign(drawing.parts.at(-1) ?? {}, { x: -endButton.width / 2, y: end, ...endButton });
  if (trigger?.handler) drawing.handler(trigger.handler, [0, 0], Math.max(card.width / 2, reachOfBranch(main).right));
  return drawing;
}
