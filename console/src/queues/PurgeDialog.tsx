import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { plural } from "../model/format";
import { depthOf, type LiveQueue, refreshQueues } from "../state/queues";
import { toast } from "../state/toasts";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/Labelled";
import { Notice } from "../ui/Notice";

interface Props {
  queue: LiveQueue;
  onDone: () => void;
  onClose: () => void;
}

export function PurgeDialog({ queue, onDone, onClose }: Props): ReactElement {
  const { name, connection } = queue;
  const [typed, setTyped] = useState("");
  const purge = async (): Promise<void> => {
    await call("POST /api/queues/purge", { queue: { name, connection } });
    toast(`Purged ${name}`);
    await refreshQueues();
    onDone();
  };
  return (
    <FormDialog
      dangerous
      title={`Purge ${name}?`}
      action="Purge"
      disabled={typed.trim() !== name}
      onSubmit={purge}
      onClose={onClose}
    >
      <Notice tone="warning">This deletes {plural(depthOf(queue), "message")} for good, also those in flight.</Notice>
      <TextField label="Type the queue's name to confirm" placeholder={name} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
