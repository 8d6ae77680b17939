import { ChevronRight, Eraser, Rocket, SearchX, Send } from "lucide-react";
import { lazy, type ReactElement, type ReactNode, Suspense, useState } from "react";
import type { QueueId } from "../api/types";
import { fileQueues, findQueue } from "../model/queues";
import { useFileData } from "../state/draft";
import { queuesStore } from "../state/queues";
import { link } from "../state/route";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { FaultNotice } from "../ui/Notice";
import { PageHeader } from "../ui/PageHeader";
import { Tabs } from "../ui/Tabs";
import { MessageBrowser } from "./MessageBrowser";
import { PurgeDialog } from "./PurgeDialog";
import { QueueAttributes } from "./QueueAttributes";
import { QueueBadges } from "./QueueCells";
import { QueueFigures } from "./QueueFigures";
import { SendDialog } from "./SendDialog";

const QueueSettings = lazy(() => import("./QueueSettings"));

const tabs = ["Messages", "Settings"] as const;

export default function QueuePage(id: QueueId): ReactNode {
  const queue = useStore(queuesStore, (state) => findQueue(state.queues, id));
  const isLoaded = useStore(queuesStore, (state) => state.time > 0);
  const namesakes = fileQueues(useFileData()).filter(({ name }) => name === id.name);
  const entry = namesakes.find(({ connection }) => connection === id.connection) ?? namesakes[0];
  const [tab, setTab] = useState<(typeof tabs)[number]>("Messages");
  const [dialog, setDialog] = useState<"send" | "purge">();
  // Counts what was done to the queue here, so that its messages are read again.
  const [changes, setChanges] = useState(0);
  const readOnly = useReadOnly();
  if (!isLoaded) return null;
  if (!queue && !entry) {
    return (
      <Empty
        icon={SearchX}
        title={`There is no queue “${id.name}”`}
        action={<a href={link("queues")}>See all queues</a>}
      />
    );
  }

  const dialogProps = { onDone: (): void => setChanges(changes + 1), onClose: (): void => setDialog(undefined) };
  const breadcrumb: ReactElement = (
    <a className="row muted" href={link("queues")}>
      Queues <ChevronRight />
    </a>
  );
  return (
    <>
      <PageHeader title={id.name} before={breadcrumb} detail={queue && <QueueBadges queue={queue} />}>
        {queue && !readOnly && (
          <>
            <Button icon={Eraser} onClick={() => setDialog("purge")}>
              Purge…
            </Button>
            <Button icon={Send} onClick={() => setDialog("send")}>
              Send a message
            </Button>
          </>
        )}
      </PageHeader>
      <div className="page column">
        <FaultNotice fault={queue?.error} />
        {queue && !queue.error && <QueueFigures queue={queue} />}
        <div className="card column">
          <Tabs label="Views of the queue" names={tabs} chosen={tab} onChoose={setTab} />
          {tab === "Settings" ? (
            <div className="side-by-side card-body scroll">
              <Suspense>{entry && <QueueSettings entry={entry.key} />}</Suspense>
              {queue && <QueueAttributes name={queue.name} connection={queue.connection} />}
            </div>
          ) : queue ? (
            <MessageBrowser key={changes} queue={queue} />
          ) : (
            <Empty icon={Rocket} title="Not created yet">
              It is in the draft. Deploy to create it.
            </Empty>
          )}
        </div>
      </div>
      {queue && dialog === "send" && <SendDialog queue={queue} {...dialogProps} />}
      {queue && dialog === "purge" && <PurgeDialog queue={queue} {...dialogProps} />}
    </>
  );
}
