import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useRoute } from "../state/route";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { FaultText } from "../ui/Notice";
import { Banners } from "./Banners";
import { Guard } from "./Guard";
import { Locked } from "./Locked";
import { pageAt } from "./pages";
import { Sidebar } from "./Sidebar";
import { Toasts } from "./Toasts";
import { TopBar } from "./TopBar";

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
          <Guard key={route.join("/")}>{pageAt(route, session.mode === "run")}</Guard>
        </main>
      </div>
      <Toasts />
    </>
  );
}
