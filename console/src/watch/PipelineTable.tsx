import type { ReactElement } from "react";
import { formatCount, formatDuration, formatRate } from "../model/format";
import { liveStore } from "../state/live";
import { link } from "../state/route";
import { useStore } from "../state/store";
import { PauseButton, StateBadge } from "./PipelineState";

export function PipelineTable(): ReactElement {
  const pipelines = [...useStore(liveStore, (state) => state.pipelines).values()];
  if (pipelines.length === 0)
    return <p className="card blank">Nothing is running. Deploy a pipeline to see it here.</p>;
  return (
    <div className="card">
      <table aria-label="Pipelines">
        <thead>
          <tr>
            <th>Pipeline</th>
            <th>State</th>
            {["Rate", "Succeeded", "Dropped", "Failed", "Held", "Age"].map((name) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
            <th aria-label="Pause or resume" />
          </tr>
        </thead>
        <tbody>
          {pipelines.map(({ status, activity }) => (
            <tr key={status.name}>
              <td>
                <a href={link("pipelines", status.name)}>{status.name}</a>{" "}
                <span className="note">{status.trigger}</span>
              </td>
              <td>
                <StateBadge name={status.name} />
              </td>
              <td className="number">{formatRate(activity.rate)}</td>
              <td className="number">{formatCount(status.succeeded)}</td>
              <td className="number">{formatCount(status.dropped)}</td>
              <td className={status.failed > 0 ? "number error" : "number"}>{formatCount(status.failed)}</td>
              <td className="number">{status.held === undefined ? "–" : formatCount(status.held)}</td>
              <td className="number">{activity.mean === undefined ? "–" : formatDuration(activity.mean)}</td>
              <td className="number">
                <PauseButton name={status.name} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
