import { Inbox, SearchX } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { PeekedMessage } from "../api/types";
import { formatCount, plural } from "../model/format";
import { depthOf, type LiveQueue } from "../state/queues";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { FaultNotice } from "../ui/Notice";
import { VirtualRows } from "../ui/VirtualRows";
import { MessageCells } from "./MessageCells";
import { MessagePanel } from "./MessagePanel";
import { type Messages, useMessages } from "./useMessages";

interface Props {
  queue: LiveQueue;
  search: string;
  revealed: boolean;
  selected: PeekedMessage[];
  onSelect: (selected: PeekedMessage[]) => void;
  onRefresh: () => void;
}

function progressOf({ messages, scanned, loading, isFull }: Messages, search: string, depth: number): string {
  const of = formatCount(Math.max(depth, scanned));
  const count = search
    ? `${formatCount(messages.length)} found in ${formatCount(scanned)} of ${of}`
    : `${formatCount(messages.length)} of ${plural(Math.max(depth, scanned), "message")}`;
  return count + (loading ? " · reading…" : isFull ? " · search to see others" : "");
}

export function MessageList({ queue, search, revealed, selected, onSelect, onRefresh }: Props): ReactElement {
  const found = useMessages(queue, search);
  const { messages, loading, fault, loadMore } = found;
  const [open, setOpen] = useState<PeekedMessage>();
  const chosen = new Set(selected);
  const isDead = queue.sources.length > 0;
  const toggle = (message: PeekedMessage): void =>
    onSelect(chosen.has(message) ? selected.filter((each) => each !== message) : [...selected, message]);

  if (messages.length === 0 && !loading && !fault) {
    const refresh = <Button onClick={onRefresh}>Look again</Button>;
    return search ? (
      <Empty icon={SearchX} title="No message matches" action={refresh}>
        Searched {plural(found.scanned, "message")}.
      </Empty>
    ) : (
      <Empty icon={Inbox} title={isDead ? "No dead letters" : "No messages"} action={refresh}>
        {depthOf(queue) > 0 ? "Some have come since this was read." : "The queue is empty."}
      </Empty>
    );
  }
  return (
    <div className="split">
      <div className="column">
        <FaultNotice fault={fault} />
        <div
          className={`grid message-grid column ${isDead ? "dead" : ""}`}
          role="table"
          aria-label="Messages"
          aria-rowcount={messages.length + 1}
        >
          <div role="row">
            <span role="columnheader">
              <input
                type="checkbox"
                aria-label="Select all that are listed"
                checked={selected.length > 0 && selected.length === messages.length}
                onChange={(event) => onSelect(event.target.checked ? messages : [])}
              />
            </span>
            {["Message", isDead ? "Why it died" : "State", "Body", "Receives", "Sent"].map((name, index) => (
              <span key={name} role="columnheader" className={index > 2 ? "number" : undefined}>
                {name}
              </span>
            ))}
          </div>
          <VirtualRows
            rows={messages}
            keyOf={(message) => `${message.position}${message.id}`}
            isCurrent={(message) => message === open}
            onNearEnd={loadMore}
          >
            {(message) => (
              <MessageCells
                message={message}
                isDead={isDead}
                revealed={revealed}
                checked={chosen.has(message)}
                onToggle={() => toggle(message)}
                onOpen={() => setOpen(message)}
              />
            )}
          </VirtualRows>
        </div>
        <footer className="list-foot note">{progressOf(found, search, depthOf(queue))}</footer>
      </div>
      {open && (
        <MessagePanel
          key={open.id}
          queue={queue}
          message={open}
          revealed={revealed}
          onClose={() => setOpen(undefined)}
        />
      )}
    </div>
  );
}
