import { Unplug } from "lucide-react";
import { lazy, type ReactElement, type ReactNode, Suspense } from "react";
import { useRoute } from "../state/route";
import { sessionStore, useHasFile } from "../state/session";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { FaultText } from "../ui/Notice";
import { Banners } from "./Banners";
import { Guard } from "./Guard";
import { Locked } from "./Locked";
import { Sidebar } from "./Sidebar";
import { Toasts } from "./Toasts";
import { TopBar } from "./TopBar";

const BuilderPage = lazy(() => import("../builder/BuilderPage"));
const ConnectionsPage = lazy(() => import("../connections/ConnectionsPage"));
const FilePage = lazy(() => import("../editor/FilePage"));
const OverviewPage = lazy(() => import("../overview/OverviewPage"));
const QueuePage = lazy(() => import("../queues/QueuePage"));
const QueuesPage = lazy(() => import("../queues/QueuesPage"));
const WatchPage = lazy(() => import("../watch/WatchPage"));

function Page({ route: [view, name, connection = ""] }: { route: string[] }): ReactElement {
  const hasFile = useHasFile();
  if (view === "queues" && name) return <QueuePage name={name} connection={connection} />;
  if (view === "queues" || !hasFile) return <QueuesPage />;
  if ((view === "pipelines" || view === "operations") && name) return <BuilderPage section={view} name={name} />;
  if (view === "connections") return <ConnectionsPage chosen={name} />;
  if (view === "watch") return <WatchPage />;
  return view === "yaml" ? <FilePage /> : <OverviewPage />;
}

export function App(): ReactNode {
  const route = useRoute();
  const { session, locked, trouble } = useStore(sessionStore, (state) => state);
  if (locked) return <Locked />;
  if (!session) {
    return (
      trouble && (
        <Empty icon={Unplug} title={trouble.type} action={<Button onClick={() => location.reload()}>Try again</Button>}>
          <FaultText fault={trouble} />
        </Empty>
      )
    );
  }
  return (
    <>
      <Sidebar />
      <div className="column">
        <TopBar />
        <Banners />
        <main className="column">
          <Guard key={route.join("/")}>
            <Suspense>
              <Page route={route} />
            </Suspense>
          </Guard>
        </main>
      </div>
      <Toasts />
    </>
  );
}
