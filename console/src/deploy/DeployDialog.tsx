import { type ReactElement, useEffect } from "react";
import type { Deployed } from "../api/types";
import { fileQueues } from "../model/queues";
import { useDraft, useFileData } from "../state/draft";
import { acceptFileOnDisk, deploy, discardDraft, refreshFile, rollBack } from "../state/file";
import { refreshPipelines } from "../state/live";
import { refreshQueues } from "../state/queues";
import { link } from "../state/route";
import { noteTrouble } from "../state/session";
import { toast, toastError } from "../state/toasts";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { Prose, sentence } from "../ui/Prose";
import { Diff } from "./Diff";
import { QueuePlan } from "./QueuePlan";

interface Props {
  onClose: () => void;
}

const maxProblemsShown = 4;

function announce(done: string, { started, stopped }: Deployed): void {
  const gone = stopped.filter((name) => !started.includes(name));
  const list = (verb: string, names: string[]): string => (names.length > 0 ? ` ${verb} ${names.join(", ")}.` : "");
  toast(`${done}.${list("Started", started)}${list("Stopped", gone)}`);
  Promise.all([refreshPipelines(), refreshQueues()]).catch(noteTrouble);
}

export function DeployDialog({ onClose }: Props): ReactElement {
  const { text, file, base, problems, checked } = useDraft((state) => state);
  const usesAws = fileQueues(useFileData()).some((queue) => queue.managed && queue.connection);
  const isChecked = checked === text;
  const isValid = isChecked && problems.every(({ severity }) => severity !== "error");
  const conflicts = base !== file.version;
  useEffect(() => void refreshFile().catch(noteTrouble), []);
  const discard = (): void => void discardDraft().then(onClose, toastError);
  return (
    <FormDialog
      wide
      title="Deploy these changes?"
      action="Deploy"
      disabled={!isValid || conflicts}
      extra={
        <Button tone="quiet" onClick={discard}>
          Discard the draft
        </Button>
      }
      onSubmit={async () => announce("Deployed", await deploy())}
      onClose={onClose}
    >
      {conflicts && (
        <Notice
          tone="error"
          title="The file changed on disk while you were editing."
          actions={<Button onClick={acceptFileOnDisk}>Replace it anyway</Button>}
        >
          The changes below are against the file as it is now, so they show what deploying would undo.
        </Notice>
      )}
      {isChecked && problems.length > 0 && (
        <Notice tone={isValid ? "warning" : "error"} title={isValid ? "It will run, but:" : "Mend these first:"}>
          {problems.slice(0, maxProblemsShown).map(({ line, text: message }, index) => (
            <p key={index}>
              <a href={link("yaml")} onClick={onClose}>
                Line {line}
              </a>
              : <Prose text={sentence(message)} />
            </p>
          ))}
          {problems.length > maxProblemsShown && <p>And {problems.length - maxProblemsShown} more.</p>}
        </Notice>
      )}
      {!file.running && (
        <Notice tone="info">
          The file, or one that it names, has changed since it was loaded. This runs those changes too.
        </Notice>
      )}
      {text !== file.text && <Diff before={file.text} after={text} />}
      {isValid && usesAws && <QueuePlan text={text} />}
      <p className="help">
        The file is replaced in one step. Only the pipelines that changed restart, once they have finished what they
        hold.
      </p>
    </FormDialog>
  );
}

export function RollbackDialog({ onClose }: Props): ReactElement {
  const { text, previous = text } = useDraft((state) => state.file);
  return (
    <FormDialog
      wide
      title="Roll the last deploy back?"
      action="Roll back"
      onSubmit={async () => announce("Rolled back", await rollBack())}
      onClose={onClose}
    >
      <Diff before={text} after={previous} />
      <p className="help">Queues that the deploy created stay, with their messages.</p>
    </FormDialog>
  );
}
