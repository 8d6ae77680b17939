import type { ReactElement } from "react";
import { formatDuration } from "../model/format";
import type { LiveQueue } from "../state/queues";
import { queueLink } from "../state/route";
import { columns } from "./QueueCells";

const maxRelatedShown = 3;

export function QueueFigures({ queue }: { queue: LiveQueue }): ReactElement {
  const { connection, sources, deadLetterQueue, visible, inRate = 0, outRate = 0 } = queue;
  const related = sources.length > 0 ? sources : deadLetterQueue ? [deadLetterQueue] : [];
  return (
    <dl className="card tiles" aria-label="Depths">
      {columns.map(({ name, of, format }) => {
        const value = of(queue);
        return (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value === undefined ? "–" : format(value)}</dd>
          </div>
        );
      })}
      {visible > 0 && outRate > inRate && (
        <div>
          <dt>Empty in</dt>
          <dd>{formatDuration(Math.ceil(visible / (outRate - inRate)))}</dd>
        </div>
      )}
      {related.length > 0 && (
        <div className="related">
          <dt>{sources.length > 0 ? "Dead letters of" : "Dead letters go to"}</dt>
          <dd className="clip">
            {related.slice(0, maxRelatedShown).map((name) => (
              <a key={name} href={queueLink({ connection, name })}>
                {name}
              </a>
            ))}
            {related.length > maxRelatedShown && `and ${related.length - maxRelatedShown} more`}
          </dd>
        </div>
      )}
    </dl>
  );
}
