import type { ReactElement } from "react";
import { formatCount, formatDuration, formatRate } from "../model/format";
import { isFifo } from "../model/queues";
import { depthOf, type LiveQueue } from "../state/queues";
import { queueLink } from "../state/route";
import { Badge } from "../ui/Badge";

export interface ListedQueue extends LiveQueue {
  /** The draft has it, and nothing has created it yet. */
  isDraft?: boolean;
}

interface Column {
  name: string;
  of: (queue: LiveQueue) => number | undefined;
  format: (value: number) => string;
}

export const columns: Column[] = [
  { name: "Available", of: (queue) => queue.visible, format: formatCount },
  { name: "In flight", of: (queue) => queue.inFlight, format: formatCount },
  { name: "Delayed", of: (queue) => queue.delayed, format: formatCount },
  { name: "Oldest", of: (queue) => queue.oldestSeconds, format: formatDuration },
  { name: "In", of: (queue) => queue.inRate, format: formatRate },
  { name: "Out", of: (queue) => queue.outRate, format: formatRate },
];

export function QueueBadges({ queue }: { queue: ListedQueue }): ReactElement {
  return (
    <>
      {isFifo(queue.name) && <Badge>FIFO</Badge>}
      {queue.sources.length > 0 && <Badge tone={depthOf(queue) > 0 ? "error" : "neutral"}>Dead letters</Badge>}
      {queue.connection && <Badge tone="accent">{queue.connection}</Badge>}
      {queue.isDraft && <Badge tone="warning">Not deployed</Badge>}
      {queue.error && <Badge tone="error">{queue.error.type}</Badge>}
    </>
  );
}

export function QueueCells({ queue, deepest }: { queue: ListedQueue; deepest: number }): ReactElement {
  // On a log scale, so that a short queue still shows beside one of a million.
  const share = Math.log1p(depthOf(queue)) / Math.log1p(Math.max(deepest, 100));
  return (
    <>
      <span role="cell" className="row">
        <a className="row-link clip" href={queueLink(queue)}>
          {queue.name}
        </a>
        <QueueBadges queue={queue} />
      </span>
      <span role="cell">
        <span className="meter">
          <span className={queue.sources.length > 0 ? "error" : "accent"} style={{ width: `${share * 100}%` }} />
        </span>
      </span>
      {columns.map(({ name, of, format }) => {
        const value = queue.isDraft || queue.error ? undefined : of(queue);
        return (
          <span key={name} role="cell" className={value ? "number" : "number faint"}>
            {value === undefined ? "–" : format(value)}
          </span>
        );
      })}
    </>
  );
}
