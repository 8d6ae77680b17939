import { Eye, EyeOff, RefreshCw, Undo2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { PeekedMessage } from "../api/types";
import { depthOf, type LiveQueue } from "../state/queues";
import { useReadOnly } from "../state/session";
import { Button, IconButton } from "../ui/Button";
import { SearchBox } from "../ui/SearchBox";
import { MessageList } from "./MessageList";
import { ReceiveWarning } from "./ReceiveWarning";
import { RedriveDialog } from "./RedriveDialog";

export function MessageBrowser({ queue }: { queue: LiveQueue }): ReactElement {
  const [agreed, setAgreed] = useState(queue.connection === "");
  const [typed, setTyped] = useState("");
  const [view, setView] = useState({ search: "", round: 0 });
  const [revealed, setRevealed] = useState(false);
  const [selected, setSelected] = useState<PeekedMessage[]>([]);
  const [redriving, setRedriving] = useState(false);
  const readOnly = useReadOnly();
  const show = (search: string): void => {
    setView({ search, round: view.round + 1 });
    setSelected([]);
  };
  if (!agreed) {
    return (
      <div className="card-body">
        <ReceiveWarning onAgree={() => setAgreed(true)} />
      </div>
    );
  }
  const scope = selected.length > 0 ? `${selected.length} selected` : view.search ? "matching" : "all";
  return (
    <>
      <div className="toolbar">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            show(typed.trim());
          }}
        >
          <SearchBox
            label="Search messages"
            placeholder="Search bodies, attributes and ids, then Enter"
            value={typed}
            onChange={({ target: { value } }) => {
              setTyped(value);
              if (value === "" && view.search) show("");
            }}
          />
        </form>
        <IconButton icon={RefreshCw} label="Refresh" onClick={() => show(view.search)} />
        <span className="grow" />
        <Button icon={revealed ? EyeOff : Eye} tone="quiet" onClick={() => setRevealed(!revealed)}>
          {revealed ? "Mask bodies" : "Reveal bodies"}
        </Button>
        {!readOnly && (
          <Button
            icon={Undo2}
            tone={queue.sources.length > 0 ? "primary" : undefined}
            disabled={depthOf(queue) === 0}
            onClick={() => setRedriving(true)}
          >
            {queue.sources.length > 0 ? "Redrive" : "Move"} {scope}…
          </Button>
        )}
      </div>
      <MessageList
        key={view.round}
        queue={queue}
        search={view.search}
        revealed={revealed}
        selected={selected}
        onSelect={setSelected}
        onRefresh={() => show(view.search)}
      />
      {redriving && (
        <RedriveDialog
          queue={queue}
          search={view.search}
          selected={selected}
          onDone={() => show(view.search)}
          onClose={() => setRedriving(false)}
        />
      )}
    </>
  );
}
