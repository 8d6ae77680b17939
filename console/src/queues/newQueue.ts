// What the New queue form makes: entries of the file, or queues on a broker that runs with no file.
import { call } from "../api/client";
import type { DataMap } from "../model/data";
import { all, set } from "../model/edits";
import { parseDuration } from "../model/format";
import { edit } from "../state/draft";
import { refreshQueues } from "../state/queues";

export const durations = [
  { key: "visibility_timeout", attribute: "VisibilityTimeout", fallback: "30s", min: "0s", max: "12h" },
  { key: "retention", attribute: "MessageRetentionPeriod", fallback: "4d", min: "1m", max: "14d" },
  { key: "delay", attribute: "DelaySeconds", fallback: "0s", min: "0s", max: "15m" },
];

export interface NewQueue {
  name: string;
  connection: string;
  fifo: boolean;
  /** By `key`, as typed. */
  durations: Record<string, string>;
  /** Its queue is created too, unless it exists. */
  deadLetter?: { queue: string; exists: boolean; after: string };
}

/** A dead letter keeps its age, so its queue should keep messages as long as any can. */
const deadLetterRetention = "14d";

function entryOf(queue: NewQueue): DataMap {
  const { connection, fifo, deadLetter } = queue;
  return {
    ...(connection && { connection }),
    ...(fifo && { fifo: "true" }),
    ...Object.fromEntries(Object.entries(queue.durations).filter(([, text]) => text.trim())),
    ...(deadLetter && { dead_letter: { queue: deadLetter.queue, after: deadLetter.after } }),
  };
}

function deadLetterQueueOf({ deadLetter, ...queue }: NewQueue): NewQueue | undefined {
  return deadLetter?.exists === false
    ? { ...queue, name: deadLetter.queue, durations: { retention: deadLetterRetention } }
    : undefined;
}

export function addToFile(queue: NewQueue): void {
  const queues = [queue, deadLetterQueueOf(queue)];
  edit(all(...queues.map((each) => each && set(["queues", each.name], entryOf(each)))));
}

export async function createOnBroker(queue: NewQueue): Promise<void> {
  const fullName = (name: string): string => (queue.fifo ? `${name}.fifo` : name);
  const attributes: Record<string, string> = queue.fifo ? { FifoQueue: "true" } : {};
  for (const { key, attribute } of durations) {
    const seconds = parseDuration(queue.durations[key] ?? "");
    if (seconds !== undefined) attributes[attribute] = String(seconds);
  }
  const deadLetterQueue = deadLetterQueueOf(queue);
  if (deadLetterQueue) await createOnBroker(deadLetterQueue);
  if (queue.deadLetter) {
    const target = await call("POST /api/queues/attributes", {
      queue: { connection: "", name: fullName(queue.deadLetter.queue) },
    });
    const policy = { deadLetterTargetArn: target.attributes.QueueArn, maxReceiveCount: Number(queue.deadLetter.after) };
    attributes.RedrivePolicy = JSON.stringify(policy);
  }
  await call("POST /api/queues/create", { name: fullName(queue.name), attributes });
  await refreshQueues();
}
