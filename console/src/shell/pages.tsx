// Each page is fetched on its own, so that the first one need not wait for the code of the others.
import { type ComponentType, type ReactElement, type ReactNode, useEffect, useState } from "react";

interface Fetched<Props> {
  (props: Props): ReactNode;
  fetch: () => Promise<unknown>;
}

/** As React's `lazy`, which would hold a page back for 300 ms even if it came at once. */
function fetched<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>): Fetched<Props> {
  let Loaded: ComponentType<Props> | undefined;
  const fetch = async (): Promise<unknown> => (Loaded = (await load()).default);
  function Page(props: Props): ReactNode {
    const [outcome, setOutcome] = useState<{ error?: Error }>();
    useEffect(() => {
      fetch().then(
        () => setOutcome({}),
        (error: Error) => setOutcome({ error }),
      );
    }, []);
    if (outcome?.error) throw outcome.error;
    return Loaded && <Loaded {...props} />;
  }
  return Object.assign(Page, { fetch });
}

const BuilderPage = fetched(() => import("../builder/BuilderPage"));
const ConnectionsPage = fetched(() => import("../connections/ConnectionsPage"));
const FilePage = fetched<object>(() => import("../editor/FilePage"));
const OverviewPage = fetched<object>(() => import("../overview/OverviewPage"));
const QueuePage = fetched(() => import("../queues/QueuePage"));
const QueuesPage = fetched<object>(() => import("../queues/QueuesPage"));
const WatchPage = fetched<object>(() => import("../watch/WatchPage"));

export function pageAt([view, name, connection = ""]: string[], hasFile: boolean): ReactElement {
  if (view === "queues" && name) return <QueuePage name={name} connection={connection} />;
  if (view === "queues" || !hasFile) return <QueuesPage />;
  if ((view === "pipelines" || view === "operations") && name) return <BuilderPage section={view} name={name} />;
  if (view === "connections") return <ConnectionsPage chosen={name} />;
  if (view === "watch") return <WatchPage />;
  return view === "yaml" ? <FilePage /> : <OverviewPage />;
}

/** So that the code comes while the API is being asked for the data. The page reports a failure itself. */
export function fetchPageAt(route: string[]): void {
  (pageAt(route, true).type as Fetched<object>).fetch().catch(() => undefined);
}
