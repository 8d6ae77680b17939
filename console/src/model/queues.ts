import type { QueueId } from "../api/types";
import { child, type Data, dataAt, isTrue, keysOf, textOf } from "./data";

/** An entry of the file's `queues`. */
export interface FileQueue extends QueueId {
  key: string;
  managed: boolean;
  /** A key too. */
  deadLetter: string;
}

export function fileQueues(file: Data): FileQueue[] {
  const hasDefault = keysOf(child(file, "connections")).includes("default");
  return keysOf(child(file, "queues")).map((key) => {
    const setting = (name: string): Data => dataAt(file, ["queues", key, name]);
    const address = textOf(setting("url") ?? setting("arn"));
    const name = address.split(/[/:]/).at(-1) || textOf(setting("name")) || key;
    return {
      key,
      name: isTrue(setting("fifo")) && !isFifo(name) ? `${name}.fifo` : name,
      connection: textOf(setting("connection")) || (hasDefault || address ? "default" : ""),
      managed: !address,
      deadLetter: textOf(child(setting("dead_letter"), "queue") ?? setting("dead_letter")),
    };
  });
}

export function isFifo(name: string): boolean {
  return name.endsWith(".fifo");
}

export function queueKey({ connection, name }: QueueId): string {
  return `${connection}/${name}`;
}

/** Under `--local` a queue lives on the embedded broker, whatever the file says. */
export function findQueue<Row>(rows: Map<string, Row>, queue: QueueId): Row | undefined {
  return rows.get(queueKey(queue)) ?? rows.get(queueKey({ connection: "", name: queue.name }));
}

export function queueNameProblem(name: string): string | undefined {
  return /^[\w-]{1,80}$/.test(name) ? undefined : "Use up to 80 letters, digits, hyphens and underscores.";
}
