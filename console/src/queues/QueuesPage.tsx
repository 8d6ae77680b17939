import { ArrowDown, Inbox, Plus, SearchX } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import { plural } from "../model/format";
import { fileQueues, findQueue, queueKey } from "../model/queues";
import { useFileData } from "../state/draft";
import { depthOf, queuesStore } from "../state/queues";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Switch } from "../ui/Labelled";
import { PageHeader } from "../ui/PageHeader";
import { SearchBox } from "../ui/SearchBox";
import { VirtualRows } from "../ui/VirtualRows";
import { NewQueueDialog } from "./NewQueueDialog";
import { columns, type ListedQueue, QueueCells } from "./QueueCells";

const collator = new Intl.Collator("en", { numeric: true });

function useListedQueues(): ListedQueue[] {
  const queues = useStore(queuesStore, (state) => state.queues);
  const file = useFileData();
  return useMemo(() => {
    const planned = fileQueues(file).filter((queue) => !findQueue(queues, queue));
    const drafts = planned.map((queue) => ({
      ...queue,
      visible: 0,
      inFlight: 0,
      delayed: 0,
      sources: [],
      isDraft: true,
    }));
    return [...queues.values(), ...drafts].sort((one, other) => collator.compare(one.name, other.name));
  }, [queues, file]);
}

export default function QueuesPage(): ReactElement {
  const all = useListedQueues();
  const isLoaded = useStore(queuesStore, (state) => state.time > 0);
  const [filter, setFilter] = useState("");
  const [onlyDead, setOnlyDead] = useState(false);
  const [order, setOrder] = useState("Name");
  const [adding, setAdding] = useState(false);

  const wanted = filter.trim().toLowerCase();
  const rows = all.filter(
    (q) => q.name.toLowerCase().includes(wanted) && (!onlyDead || (q.sources.length > 0 && depthOf(q) > 0)),
  );
  const measure = columns.find(({ name }) => name === order)?.of;
  if (measure) rows.sort((one, other) => (measure(other) ?? -1) - (measure(one) ?? -1));
  const deepest = Math.max(1, ...all.map(depthOf));
  const total = all.reduce((sum, queue) => sum + depthOf(queue), 0);

  const heading = (name: string): ReactElement => (
    <span
      key={name}
      role="columnheader"
      className={name === "Name" ? undefined : "number"}
      aria-sort={order !== name ? undefined : measure ? "descending" : "ascending"}
    >
      <button type="button" onClick={() => setOrder(name)}>
        {name} {order === name && <ArrowDown />}
      </button>
    </span>
  );
  const add = !useReadOnly() && (
    <Button icon={Plus} tone={all.length === 0 ? "primary" : undefined} onClick={() => setAdding(true)}>
      New queue
    </Button>
  );
  const summary = isLoaded && (
    <span className="muted">
      {plural(all.length, "queue")} · {plural(total, "message")}
    </span>
  );
  return (
    <>
      <PageHeader title="Queues" detail={summary}>
        {all.length > 0 && add}
      </PageHeader>
      {isLoaded && all.length === 0 && (
        <Empty icon={Inbox} title="No queues yet" action={add}>
          Create one here, or with any AWS SDK pointed at the broker.
        </Empty>
      )}
      {isLoaded && all.length > 0 && (
        <div className="page column">
          <div className="card column">
            <div className="toolbar">
              <SearchBox label="Filter queues" value={filter} onChange={(event) => setFilter(event.target.value)} />
              <Switch label="With dead letters" checked={onlyDead} onChange={setOnlyDead} />
            </div>
            <div className="grid queue-grid column" role="table" aria-label="Queues" aria-rowcount={rows.length + 1}>
              <div role="row">
                {heading("Name")}
                <span role="columnheader">Depth</span>
                {columns.map(({ name }) => heading(name))}
              </div>
              {rows.length === 0 && <Empty icon={SearchX} title="No queue matches" />}
              {rows.length > 0 && (
                <VirtualRows rows={rows} keyOf={queueKey}>
                  {(queue) => <QueueCells queue={queue} deepest={deepest} />}
                </VirtualRows>
              )}
            </div>
          </div>
        </div>
      )}
      {adding && <NewQueueDialog onClose={() => setAdding(false)} />}
    </>
  );
}
