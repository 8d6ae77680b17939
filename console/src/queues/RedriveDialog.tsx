import { type ReactElement, useEffect, useRef, useState } from "react";
import type { PeekedMessage } from "../api/types";
import { formatCount, plural } from "../model/format";
import { findQueue, isFifo } from "../model/queues";
import { depthOf, type LiveQueue, queuesStore, refreshQueues } from "../state/queues";
import { noteTrouble } from "../state/session";
import { toast } from "../state/toasts";
import { FormDialog } from "../ui/Dialog";
import { Labelled } from "../ui/Labelled";
import { Select } from "../ui/Select";
import { type Progress, redrive } from "./redrive";

interface Props {
  queue: LiveQueue;
  search: string;
  selected: PeekedMessage[];
  onDone: () => void;
  onClose: () => void;
}

export function RedriveDialog({ queue, search, selected: chosen, onDone, onClose }: Props): ReactElement {
  const { name, connection } = queue;
  // A failure clears the list's selection, and a second try must not become one of the whole queue.
  const [selected] = useState(chosen);
  const [destination, setDestination] = useState("");
  const [progress, setProgress] = useState<Progress & { total: number }>();
  const isOpen = useRef(true);
  useEffect(() => (): void => void (isOpen.current = false), []);

  const isDead = queue.sources.length > 0;
  const verb = isDead ? "Redrive" : "Move";
  const others = [...queuesStore.state.queues.values()]
    .filter((other) => other.connection === connection && other.name !== name && isFifo(other.name) === isFifo(name))
    .map((other) => other.name);
  const what =
    selected.length > 0
      ? plural(selected.length, "selected message")
      : search
        ? `every message that holds “${search}”`
        : `all ${plural(depthOf(queue), "message")}`;

  const run = async (): Promise<void> => {
    await refreshQueues();
    const total = selected.length || depthOf(findQueue(queuesStore.state.queues, queue) ?? queue);
    const request = { queue: { name, connection }, search, destination: destination || undefined };
    let moved = 0;
    try {
      for await (const step of redrive(request, selected, total)) {
        moved = step.moved;
        setProgress({ ...step, total });
        if (!isOpen.current) break;
      }
      toast(`Moved ${plural(moved, "message")}`);
    } finally {
      await refreshQueues().catch(noteTrouble);
      onDone();
    }
  };
  return (
    <FormDialog
      title={`${verb} from ${name}`}
      action={verb}
      disabled={!isDead && !destination}
      onSubmit={run}
      onClose={onClose}
    >
      <p>
        This moves <strong>{what}</strong>. Each is sent before it is deleted here, so you can cancel at any time and
        lose nothing.
      </p>
      <Labelled label="To">
        {(labelling) => (
          <Select
            {...labelling}
            value={destination}
            options={[["", isDead ? "The queue that each came from" : "Pick a queue"], ...others]}
            onChange={setDestination}
          />
        )}
      </Labelled>
      {progress && (
        <div className="stack tight">
          <progress value={progress.scanned} max={progress.total} />
          <span className="note">
            Moved {formatCount(progress.moved)}; looked at {formatCount(progress.scanned)} of{" "}
            {formatCount(progress.total)}
          </span>
        </div>
      )}
    </FormDialog>
  );
}
