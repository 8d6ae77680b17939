import { type ReactElement, useEffect, useState } from "react";
import { call } from "../api/client";
import type { Failure } from "../api/types";
import { formatClock } from "../model/format";
import { link } from "../state/route";
import { poll } from "../state/session";
import { Badge } from "../ui/Badge";
import { Prose, sentence } from "../ui/Prose";

/** The newest of each kind, and how many there are of it. */
function fold(failures: Failure[]): [Failure, number][] {
  const kinds = new Map<string, [Failure, number]>();
  for (const failure of failures) {
    const kind = [failure.pipeline, failure.step, failure.type, failure.message].join("\n");
    const [newest, count] = kinds.get(kind) ?? [failure, 0];
    kinds.set(kind, [newest, count + 1]);
  }
  return [...kinds.values()];
}

export function FailureTable(): ReactElement {
  const [failures, setFailures] = useState<Failure[]>([]);
  useEffect(() => poll(2000, async () => setFailures((await call("GET /api/failures")).failures)), []);
  if (failures.length === 0) return <p className="card blank">No recent failures.</p>;
  return (
    <div className="card">
      <table aria-label="Recent failures" className="top">
        <thead>
          <tr>
            <th>Recent failures</th>
            <th>Where</th>
            <th>What happened, and what to do</th>
            <th className="number" title="Among the last 100 that failed">
              Messages
            </th>
            <th className="number">Last</th>
          </tr>
        </thead>
        <tbody>
          {fold(failures).map(([failure, count], index) => (
            <tr key={index}>
              <td>
                <Badge tone="error">{failure.type}</Badge>
              </td>
              <td>
                <a href={link("pipelines", failure.pipeline)}>{failure.pipeline}</a>
                <div className="note">{failure.step}</div>
              </td>
              <td className="wraps">
                <Prose text={sentence(failure.message)} />
                <div className="note">
                  <Prose text={failure.solution} /> Last message: <span className="mono">{failure.messageId}</span>
                </div>
              </td>
              <td className="number">{count}</td>
              <td className="number">{formatClock(failure.time)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
