import { Inbox, MailWarning } from "lucide-react";
import type { ReactElement } from "react";
import { LiveFigures } from "../builder/CardFigures";
import { NodeIcon } from "../graph/NodeIcon";
import { formatShort } from "../model/format";
import { type FileQueue, findQueue } from "../model/queues";
import { depthOf, queuesStore } from "../state/queues";
import { link, queueLink } from "../state/route";
import { useStore } from "../state/store";
import { StateDot } from "../watch/PipelineState";
import type { Stop } from "./systemMap";

function QueueCard({ queue }: { queue: FileQueue }): ReactElement {
  const live = useStore(queuesStore, (state) => findQueue(state.queues, queue));
  const isDead = !!live?.sources.length;
  const depth = live ? depthOf(live) : 0;
  return (
    <a className="node queue" href={queueLink(live ?? queue)}>
      <span className={`node-icon ${isDead ? "error" : "amber"}`}>{isDead ? <MailWarning /> : <Inbox />}</span>
      <span className="node-text">
        <strong className="clip">{queue.name}</strong>
        <span className="note clip">
          {!live ? "not created yet" : isDead ? "dead letters" : live.connection || "queue"}
        </span>
      </span>
      {live && !live.error && <b className={`depth ${isDead && depth > 0 ? "error" : ""}`}>{formatShort(depth)}</b>}
    </a>
  );
}

export function StopCard({ stop }: { stop: Stop }): ReactElement {
  if (stop.kind === "queue") return <QueueCard queue={stop.queue} />;
  return (
    <a className="node" href={link("pipelines", stop.name)}>
      <NodeIcon spec={stop.spec} />
      <span className="node-text">
        <span className="row">
          <strong className="clip">{stop.name}</strong>
          <StateDot name={stop.name} />
        </span>
        <span className="note clip">{stop.summary}</span>
      </span>
      <LiveFigures pipeline={stop.name} number="" />
    </a>
  );
}
