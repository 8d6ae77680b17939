import type { ReactElement } from "react";
import type { PeekedMessage } from "../api/types";
import { formatDuration, formatSize } from "../model/format";
import { queuesStore } from "../state/queues";
import { Badge } from "../ui/Badge";

interface Props {
  message: PeekedMessage;
  isDead: boolean;
  revealed: boolean;
  checked: boolean;
  onToggle: () => void;
  onOpen: () => void;
}

export const mask = "••••••••••••";
export const stateNames = { visible: "Available", in_flight: "In flight", delayed: "Delayed" };
const previewLength = 200;

export function MessageCells({ message, isDead, revealed, checked, onToggle, onOpen }: Props): ReactElement {
  const { id, state, body, failure, source, receiveCount, sentAt } = message;
  const age = Math.max(1, Math.round((queuesStore.state.time - sentAt) / 1000));
  return (
    <>
      <span role="cell">
        <input type="checkbox" aria-label={`Select ${id}`} checked={checked} onChange={onToggle} />
      </span>
      <span role="cell">
        <button type="button" className="row-link mono" aria-label={`Open ${id}`} onClick={onOpen}>
          {id.slice(0, 8)}
        </button>
      </span>
      <span role="cell" className="row">
        {failure && isDead ? (
          <>
            <Badge tone="error">{failure.type}</Badge>
            <span className="clip muted">{failure.message}</span>
          </>
        ) : isDead ? (
          <span className="clip muted">{source ? `Received too often from ${source}` : "Not on record"}</span>
        ) : (
          <Badge tone={state === "visible" ? "neutral" : "accent"}>{stateNames[state]}</Badge>
        )}
      </span>
      <span role="cell" className={revealed ? "mono clip" : "faint clip"}>
        {revealed ? body.slice(0, previewLength) : `${mask} ${formatSize(body)}`}
      </span>
      <span role="cell" className="number">
        {receiveCount}
      </span>
      <span role="cell" className="number">
        {formatDuration(age)} ago
      </span>
    </>
  );
}
