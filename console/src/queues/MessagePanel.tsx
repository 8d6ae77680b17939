import { Eye } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { PeekedMessage, QueueId } from "../api/types";
import { formatDate, formatSize } from "../model/format";
import { link, queueLink } from "../state/route";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Facts } from "../ui/Facts";
import { JsonView } from "../ui/JsonView";
import { FaultNotice } from "../ui/Notice";
import { SidePanel } from "../ui/SidePanel";
import { mask, stateNames } from "./MessageCells";
import { TryButton } from "./TryButton";

interface Props {
  queue: QueueId;
  message: PeekedMessage;
  revealed: boolean;
  onClose: () => void;
}

export function MessagePanel({ queue, message, revealed: allRevealed, onClose }: Props): ReactElement {
  const { id, body, failure, source } = message;
  const [asked, setAsked] = useState(false);
  const revealed = allRevealed || asked;
  const attributes = Object.entries(message.attributes);
  return (
    <SidePanel takesFocus label="Message" heading={<h2 className="grow mono clip">{id}</h2>} onClose={onClose}>
      <div className="panel-body stack">
        <FaultNotice fault={failure} />
        <div className="stack tight">
          <div className="row">
            <h3 className="grow">Body · {formatSize(body)}</h3>
            {revealed && <CopyButton text={body} what="body" />}
          </div>
          {revealed ? (
            <JsonView label="Body" text={body} />
          ) : (
            <div className="masked">
              <Button icon={Eye} onClick={() => setAsked(true)}>
                Reveal
              </Button>
            </div>
          )}
        </div>
        {attributes.length > 0 && (
          <div className="stack tight">
            <h3>Attributes</h3>
            <Facts
              facts={attributes.map(([name, { type, value }]) => [name, revealed ? `${value} (${type})` : mask])}
            />
          </div>
        )}
        <Facts
          facts={[
            [
              "Failed in",
              failure && (
                <a href={link("pipelines", failure.pipeline)}>
                  {[failure.pipeline, failure.step].filter(Boolean).join(" › ")}
                </a>
              ),
            ],
            ["Came from", source ? <a href={queueLink({ ...queue, name: source })}>{source}</a> : undefined],
            ["State", stateNames[message.state]],
            ["Sent", formatDate(message.sentAt)],
            ["Receives", message.receiveCount],
            ["Group", message.groupId || undefined],
          ]}
        />
      </div>
      <TryButton queue={queue.name} message={message} />
    </SidePanel>
  );
}
