// How the file's pipelines and queues feed each other, laid out from top to bottom.
import type { NodeSpec, Specs } from "../api/types";
import { arrowHead, type Box, type Point, rounded } from "../graph/geometry";
import { child, type Data, keysOf, textOf } from "../model/data";
import { stepSummary } from "../model/describe";
import { allSteps, type Flow, parameter, readFlow, type Step } from "../model/flow";
import { plural } from "../model/format";
import { type FileQueue, fileQueues } from "../model/queues";

export type Stop = Box &
  ({ kind: "pipeline"; name: string; spec?: NodeSpec; summary: string } | { kind: "queue"; queue: FileQueue });

export interface Link {
  from: Stop;
  to: Stop;
  /** The pipeline whose messages travel on it; none for dead letters. */
  pipeline?: string;
}

const size = { width: 264, height: 60 };
const gap = { x: 40, y: 52 };
/** Separate groups wrap into rows about this wide. */
const rowWidth = 1300;

function stepsWithOperations(specs: Specs, file: Data, flow: Flow, entered = new Set<string>()): Step[] {
  return allSteps(flow).flatMap((step) => {
    const operation = textOf(parameter(step, "operation"));
    if (!operation || entered.has(operation)) return [step];
    return stepsWithOperations(specs, file, readFlow(specs, file, "operations", operation), entered.add(operation));
  });
}

function connect(specs: Specs, file: Data): { stops: Stop[]; links: Link[] } {
  const listed = new Map(fileQueues(file).map((queue) => [queue.key, queue]));
  const stops = new Map<string, Stop>();
  const links = new Map<string, Link>();
  const join = (from: Stop, to: Stop, pipeline?: string): unknown =>
    links.set(`${from.id}>${to.id}`, { from, to, pipeline });

  const queueStop = (key: string, connection = ""): Stop => {
    const known = stops.get(`queue ${key}`);
    if (known) return known;
    const queue = listed.get(key) ?? {
      key,
      name: key.replace(/.*[/:]/, ""),
      connection,
      managed: false,
      deadLetter: "",
    };
    const stop: Stop = { kind: "queue", id: `queue ${key}`, queue, x: 0, y: 0, ...size };
    stops.set(stop.id, stop);
    if (queue.deadLetter) join(stop, queueStop(queue.deadLetter));
    return stop;
  };

  for (const name of keysOf(child(file, "pipelines"))) {
    const flow = readFlow(specs, file, "pipelines", name);
    const source = flow.trigger && !parameter(flow.trigger, "queue") ? stepSummary(flow.trigger) : "";
    const summary = source || plural(allSteps(flow).length - 1, "step");
    const stop: Stop = {
      kind: "pipeline",
      id: `pipeline ${name}`,
      name,
      spec: flow.trigger?.spec,
      summary,
      x: 0,
      y: 0,
      ...size,
    };
    stops.set(stop.id, stop);
    for (const step of stepsWithOperations(specs, file, flow)) {
      const key = textOf(parameter(step, "queue"));
      const reads = step === flow.trigger || step.name === "sqs_receive";
      if (!key || key.includes("{{") || !(reads || step.name === "sqs_send")) continue;
      const queue = queueStop(key, textOf(parameter(step, "connection")));
      join(reads ? queue : stop, reads ? stop : queue, name);
    }
  }
  return { stops: [...stops.values()], links: [...links.values()] };
}

function neighbours(links: Link[], end: "from" | "to"): (stop: Stop) => Stop[] {
  const index = new Map<Stop, Stop[]>();
  for (const link of links)
    index.set(link[end], [...(index.get(link[end]) ?? []), end === "from" ? link.to : link.from]);
  return (stop) => index.get(stop) ?? [];
}

/** Each stop goes one row below the last that feeds it. A circle is cut where the walk meets itself. */
function rowsOf(group: Set<Stop>, feeders: (stop: Stop) => Stop[]): Stop[][] {
  const depths = new Map<Stop, number>();
  const rows: Stop[][] = [];
  const depthOf = (stop: Stop): number => {
    const known = depths.get(stop);
    if (known !== undefined) return known;
    depths.set(stop, -1);
    const depth = 1 + Math.max(-1, ...feeders(stop).map(depthOf));
    depths.set(stop, depth);
    (rows[depth] ??= []).push(stop);
    return depth;
  };
  group.forEach(depthOf);
  return rows;
}

export function systemMap(specs: Specs, file: Data): { stops: Stop[]; links: Link[] } {
  const { stops, links } = connect(specs, file);
  const [feeders, fed] = [neighbours(links, "to"), neighbours(links, "from")];
  const placed = new Set<Stop>();
  let [left, top, bottom] = [0, 0, 0];
  for (const first of stops) {
    if (placed.has(first)) continue;
    const group = new Set([first]);
    for (const stop of group) for (const next of [...feeders(stop), ...fed(stop)]) group.add(next);
    if (left > rowWidth) [left, top] = [0, bottom + gap.y];
    let right = left;
    rowsOf(group, feeders).forEach((row, depth) => {
      // Under what feeds it, as far as there is room; pipelines first, so that the main line stays straight.
      const wanted = (stop: Stop): number => Math.max(left, feeders(stop).find((each) => placed.has(each))?.x ?? 0);
      const rank = (stop: Stop): number => wanted(stop) + (fed(stop).length > 0 ? 0 : 1);
      let free = left;
      for (const stop of row.sort((one, other) => rank(one) - rank(other))) {
        stop.x = Math.max(free, wanted(stop));
        stop.y = top + depth * (size.height + gap.y);
        free = stop.x + size.width + gap.x;
        [right, bottom] = [Math.max(right, free), Math.max(bottom, stop.y + size.height + gap.y)];
        placed.add(stop);
      }
    });
    left = right;
  }
  return { stops: [...placed], links };
}

/** The line and its arrow head. One that skips a row or goes back swings out to the left. */
export function pathOf({ from, to }: Link): [line: string, head: string] {
  if (to.y - from.y !== size.height + gap.y) {
    const end: Point = [to.x, to.y + size.height / 2];
    const [y, out] = [from.y + size.height / 2, Math.min(from.x, to.x) - 48];
    return [`M${from.x} ${y}C${out} ${y} ${out} ${end[1]} ${end.join(" ")}`, arrowHead(end, "right")];
  }
  const [x, y] = [from.x + size.width / 2, from.y + size.height];
  const end: Point = [to.x + size.width / 2, to.y];
  const middle = y + gap.y / 2 - 3;
  return [rounded([x, y], [x, middle], [end[0], middle], end), arrowHead(end, "down")];
}
