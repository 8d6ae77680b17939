import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import type { QueueId } from "../api/types";
import { parseDuration } from "../model/format";
import { parseJson } from "../model/json";
import { isFifo } from "../model/queues";
import { refreshQueues } from "../state/queues";
import { toast } from "../state/toasts";
import { AttributesInput } from "../ui/AttributesInput";
import { FormDialog } from "../ui/Dialog";
import { Labelled, TextField } from "../ui/Labelled";

interface Props {
  queue: QueueId;
  onDone: () => void;
  onClose: () => void;
}

export function SendDialog({ queue: { name, connection }, onDone, onClose }: Props): ReactElement {
  const [body, setBody] = useState("");
  const [attributes, setAttributes] = useState<Record<string, string>>({});
  const [groupId, setGroupId] = useState("");
  const [dedupId, setDedupId] = useState("");
  const [delay, setDelay] = useState("");
  const fifo = isFifo(name);
  const delaySeconds = parseDuration(delay);
  const delayError =
    !delay.trim() || (Number.isInteger(delaySeconds) && Number(delaySeconds) <= 900) ? undefined : "Use 0s to 15m.";
  const isBadJson = /^\s*[{[]/.test(body) && parseJson(body) === undefined;

  const send = async (): Promise<void> => {
    const ids = {
      groupId: groupId.trim(),
      dedupId: dedupId.trim() || crypto.getRandomValues(new Uint32Array(4)).join("-"),
    };
    const request = { queue: { name, connection }, body, attributes, ...(fifo ? ids : { delaySeconds }) };
    toast(`Sent ${(await call("POST /api/queues/send", request)).messageId}`);
    await refreshQueues();
    onDone();
  };
  return (
    <FormDialog
      title={`Send to ${name}`}
      action="Send"
      disabled={!body || !!delayError || (fifo && !groupId.trim())}
      onSubmit={send}
      onClose={onClose}
    >
      <Labelled label="Body" note={isBadJson ? "not valid JSON; it is sent as typed" : undefined}>
        {(labelling) => (
          <textarea
            {...labelling}
            className="mono"
            rows={8}
            spellCheck={false}
            placeholder='{"id": 1}'
            value={body}
            onChange={(event) => setBody(event.target.value)}
          />
        )}
      </Labelled>
      <AttributesInput initial={attributes} onChange={setAttributes} />
      {fifo ? (
        <div className="side-by-side narrow">
          <TextField label="Group ID" note="required" value={groupId} onChange={setGroupId} />
          <TextField label="Deduplication ID" placeholder="a new one" value={dedupId} onChange={setDedupId} />
        </div>
      ) : (
        <TextField
          label="Delay"
          note="0s to 15m"
          placeholder="the queue's"
          error={delayError}
          value={delay}
          onChange={setDelay}
        />
      )}
    </FormDialog>
  );
}
