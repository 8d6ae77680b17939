import { type ReactElement, useCallback, useState } from "react";
import { call } from "../api/client";
import type { PeekedMessage } from "../api/types";
import { textOf } from "../model/data";
import { type Flow, parameter } from "../model/flow";
import { formatClock, formatCount, formatSize } from "../model/format";
import { fileQueues, findQueue, queueKey } from "../model/queues";
import { ReceiveWarning } from "../queues/ReceiveWarning";
import { useFileData } from "../state/draft";
import { depthOf, type LiveQueue, queuesStore } from "../state/queues";
import { Dialog } from "../ui/Dialog";
import { Labelled } from "../ui/Labelled";
import { FaultNotice } from "../ui/Notice";
import { Select } from "../ui/Select";
import { useLoaded } from "../ui/useAction";

interface Props {
  flow: Flow;
  onPick: (message: PeekedMessage) => void;
  onClose: () => void;
}

function Messages({ queue, onPick }: { queue: LiveQueue; onPick: Props["onPick"] }): ReactElement {
  const { connection, name } = queue;
  const peek = useCallback(
    () => call("POST /api/queues/peek", { queue: { connection, name }, limit: 10 }),
    [connection, name],
  );
  const { value, fault } = useLoaded(peek);
  return (
    <div className="choices">
      <FaultNotice fault={fault} />
      {value?.messages.length === 0 && <p className="muted">This queue is empty.</p>}
      {value?.messages.map((message) => (
        <button key={message.id} type="button" onClick={() => onPick(message)}>
          <span className="mono grow clip">{message.id}</span>
          <span className="note">
            {formatSize(message.body)} · {formatClock(message.sentAt)}
          </span>
        </button>
      ))}
    </div>
  );
}

/** It starts at the trigger's queue, or at its dead letters if that is empty. */
export function PeekDialog({ flow, onPick, onClose }: Props): ReactElement {
  const [queues] = useState(queuesStore.state.queues);
  const listed = fileQueues(useFileData());
  const own = listed.find(({ key }) => flow.trigger && key === textOf(parameter(flow.trigger, "queue")));
  const likely = [own, listed.find(({ key }) => key === own?.deadLetter)].map(
    (each) => each && findQueue(queues, each),
  );
  const first = [...likely, ...queues.values()].find((queue) => queue && depthOf(queue) > 0) ?? likely[0];
  const [key, setKey] = useState(first ? queueKey(first) : "");
  const [agreed, setAgreed] = useState(false);
  const queue = queues.get(key);
  const options = [...queues].map(([each, row]): [string, string] => [
    each,
    `${row.name} (${formatCount(depthOf(row))})`,
  ]);
  const pick = (message: PeekedMessage): void => {
    onPick(message);
    onClose();
  };
  return (
    <Dialog title="Peek a message" onClose={onClose}>
      <div className="dialog-body">
        <Labelled label="Queue" help="The message stays on it. Picking one shows its body.">
          {(labelling) => <Select {...labelling} value={key} options={options} onChange={setKey} />}
        </Labelled>
        {queue?.connection && !agreed ? (
          <ReceiveWarning onAgree={() => setAgreed(true)} />
        ) : (
          queue && <Messages key={key} queue={queue} onPick={pick} />
        )}
      </div>
    </Dialog>
  );
}
