import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import type { PeekedMessage } from "../api/types";
import { builderStore } from "../builder/actions";
import { child, keysOf, textOf } from "../model/data";
import { parameter, readFlow } from "../model/flow";
import { fileQueues } from "../model/queues";
import { useFileData, useSpecs } from "../state/draft";
import { go, link } from "../state/route";
import { useReadOnly } from "../state/session";
import { takeAsSample } from "../state/trials";
import { Button } from "../ui/Button";

/** Takes a message to the pipeline that reads its queue, or that read it before it died. */
export function TryButton({ queue, message }: { queue: string; message: PeekedMessage }): ReactNode {
  const [specs, file] = [useSpecs(), useFileData()];
  const names = [queue, message.source];
  const keys = [...names, ...fileQueues(file).flatMap(({ key, name }) => (names.includes(name) ? [key] : []))];
  const pipeline = keysOf(child(file, "pipelines")).find((name) => {
    const { trigger } = readFlow(specs, file, "pipelines", name);
    return trigger && keys.includes(textOf(parameter(trigger, "queue")));
  });
  if (useReadOnly() || pipeline === undefined) return null;
  const open = (): void => {
    takeAsSample(pipeline, message);
    builderStore.update({ trying: true });
    go(link("pipelines", pipeline));
  };
  return (
    <div className="panel-foot">
      <Button icon={FlaskConical} tone="quiet" onClick={open}>
        Try it in {pipeline}
      </Button>
    </div>
  );
}
