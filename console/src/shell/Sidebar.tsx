import { Activity, Blocks, FileCode, Inbox, KeyRound, Moon, Network, Plus, Sun } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { child, keysOf } from "../model/data";
import { titleOf } from "../model/describe";
import type { Section } from "../model/flow";
import { problemsUnder } from "../model/problems";
import { useDraft, useFileData } from "../state/draft";
import { link, useRoute } from "../state/route";
import { sessionStore, useHasFile, useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { IconButton } from "../ui/Button";
import { StateDot } from "../watch/PipelineState";
import { NewFlowDialog } from "./NewFlowDialog";
import { useTheme } from "./useTheme";

function NavLink({ to, icon, children }: { to: string[]; icon: ReactNode; children: string }): ReactElement {
  const route = useRoute();
  const hasFile = useHasFile();
  const isCurrent = !hasFile || to.every((part, index) => route[index] === part);
  const errors = useDraft((state) => problemsUnder(state.problems, to).filter((p) => p.severity === "error").length);
  return (
    <a href={link(...to)} aria-current={isCurrent ? "page" : undefined}>
      <span className="nav-icon">{icon}</span>
      <span className="grow clip">{children}</span>
      {errors > 0 && (
        <span className="badge error" title="Errors">
          {errors}
        </span>
      )}
    </a>
  );
}

function FlowLinks({ section }: { section: Section }): ReactElement {
  const names = keysOf(child(useFileData(), section));
  const [adding, setAdding] = useState(false);
  return (
    <>
      <h3>
        {titleOf(section)}
        {!useReadOnly() && <IconButton icon={Plus} label={`Add to ${section}`} onClick={() => setAdding(true)} />}
      </h3>
      {names.map((name) => (
        <NavLink key={name} to={[section, name]} icon={section === "pipelines" ? <StateDot name={name} /> : <Blocks />}>
          {name}
        </NavLink>
      ))}
      {adding && <NewFlowDialog section={section} onClose={() => setAdding(false)} />}
    </>
  );
}

export function Sidebar(): ReactElement {
  const hasFile = useHasFile();
  const version = useStore(sessionStore, (state) => state.session?.version);
  const [isDark, toggleTheme] = useTheme();
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand">
        <img src="/icon.svg" alt="" /> Millrace
      </div>
      <div className="scroll">
        {hasFile && (
          <NavLink to={[""]} icon={<Network />}>
            Overview
          </NavLink>
        )}
        {hasFile && (
          <NavLink to={["watch"]} icon={<Activity />}>
            Watch
          </NavLink>
        )}
        <NavLink to={["queues"]} icon={<Inbox />}>
          Queues
        </NavLink>
        {hasFile && (
          <>
            <NavLink to={["connections"]} icon={<KeyRound />}>
              Connections
            </NavLink>
            <NavLink to={["yaml"]} icon={<FileCode />}>
              YAML
            </NavLink>
            <FlowLinks section="pipelines" />
            <FlowLinks section="operations" />
          </>
        )}
      </div>
      <footer>
        <span className="note grow">Version {version}</span>
        <IconButton icon={isDark ? Sun : Moon} label={isDark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
      </footer>
    </nav>
  );
}
