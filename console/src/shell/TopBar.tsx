import { History, Redo2, Rocket, Undo2 } from "lucide-react";
import { lazy, type ReactElement, Suspense, useEffect, useState } from "react";
import { plural } from "../model/format";
import { redo, undo, useDraft, useIsDeployed } from "../state/draft";
import { saveDraft } from "../state/file";
import { link } from "../state/route";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { toast, toastError } from "../state/toasts";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";

const DeployDialog = lazy(async () => ({ default: (await import("../deploy/DeployDialog")).DeployDialog }));
const RollbackDialog = lazy(async () => ({ default: (await import("../deploy/DeployDialog")).RollbackDialog }));

function save(): void {
  saveDraft().then(() => toast("Saved the draft. What runs has not changed."), toastError);
}

function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  const key = event.key.toLowerCase();
  // A text box has an undo of its own.
  const isTyping = (event.target as HTMLElement).closest("input:not([type=checkbox]), textarea, .editor, dialog");
  if (key === "s") save();
  else if (key === "z" && !isTyping) (event.shiftKey ? redo : undo)();
  else if (key === "y" && !isTyping) redo();
  else return;
  event.preventDefault();
}

function DraftControls(): ReactElement {
  const { text, saved, file, past, future, problems } = useDraft((state) => state);
  const [dialog, setDialog] = useState<"deploy" | "rollback">();
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return (): void => removeEventListener("keydown", onShortcut);
  }, []);
  const isDeployed = useIsDeployed();
  const draftState = text === saved ? "Draft saved" : "Unsaved changes";
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const close = (): void => setDialog(undefined);
  return (
    <>
      {isDeployed ? (
        <Badge tone="good">Deployed</Badge>
      ) : (
        <Badge tone="warning">{text === file.text ? "Changed on disk, not deployed" : draftState}</Badge>
      )}
      {problems.length > 0 && (
        <a className={`badge ${errors > 0 ? "error" : "warning"}`} href={link("yaml")}>
          {errors > 0 ? plural(errors, "error") : plural(problems.length, "warning")}
        </a>
      )}
      <span className="grow" />
      <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={future.length === 0} onClick={redo} />
      {file.previous !== undefined && (
        <Button icon={History} tone="quiet" onClick={() => setDialog("rollback")}>
          Roll back
        </Button>
      )}
      <Button disabled={text === saved} title="Keeps the draft without running it (Ctrl+S)" onClick={save}>
        Save
      </Button>
      <Button icon={Rocket} tone="primary" disabled={isDeployed} onClick={() => setDialog("deploy")}>
        Deploy…
      </Button>
      <Suspense>
        {dialog === "deploy" && <DeployDialog onClose={close} />}
        {dialog === "rollback" && <RollbackDialog onClose={close} />}
      </Suspense>
    </>
  );
}

export function TopBar(): ReactElement {
  const session = useStore(sessionStore, (state) => state.session);
  return (
    <header className="top-bar">
      {session?.mode === "broker" && <span className="muted">Broker at</span>}
      <span className="mono clip">{session?.file ?? session?.brokerUrl}</span>
      {session?.readOnly ? <Badge>Read-only</Badge> : session?.mode === "run" && <DraftControls />}
    </header>
  );
}
