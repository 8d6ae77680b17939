import { call } from "../api/client";
import type { QueueRow } from "../api/types";
import { queueKey } from "../model/queues";
import { extend, rateOf } from "./live";
import { poll } from "./session";
import { Store } from "./store";

export interface LiveQueue extends QueueRow {
  /** Messages a second; only on the embedded broker. */
  inRate?: number;
  outRate?: number;
  /** The names of the queues whose dead letters it takes. */
  sources: string[];
}

interface QueuesState {
  /** When they were read; 0 until they have been. */
  time: number;
  queues: Map<string, LiveQueue>;
  history: { time: number; backlog: number; deadLetters: number }[];
}

export const queuesStore = new Store<QueuesState>({ time: 0, queues: new Map(), history: [] });

export const depthOf = (queue: QueueRow): number => queue.visible + queue.inFlight + queue.delayed;

export async function refreshQueues(): Promise<void> {
  const { now, queues: rows } = await call("GET /api/queues");
  const { time, queues: old, history } = queuesStore.state;
  const seconds = (now - time) / 1000;
  const queues = new Map<string, LiveQueue>();
  for (const row of rows) {
    const before = old.get(queueKey(row));
    const inRate = row.sent === undefined ? undefined : rateOf(row.sent, before?.sent, seconds);
    const outRate = row.deleted === undefined ? undefined : rateOf(row.deleted, before?.deleted, seconds);
    queues.set(queueKey(row), { ...row, inRate, outRate, sources: [] });
  }
  for (const { connection, name, deadLetterQueue } of rows) {
    if (deadLetterQueue) queues.get(queueKey({ connection, name: deadLetterQueue }))?.sources.push(name);
  }
  const point = { time: now, backlog: 0, deadLetters: 0 };
  for (const queue of queues.values()) point[queue.sources.length > 0 ? "deadLetters" : "backlog"] += depthOf(queue);
  queuesStore.update({ time: now, queues, history: extend(history, point) });
}

export function watchQueues(): void {
  poll(2000, refreshQueues);
}
