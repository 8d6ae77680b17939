import { FlaskConical, Inbox, Play } from "lucide-react";
import { type ReactElement, useState } from "react";
import { CodeEditor } from "../editor/CodeEditor";
import type { Flow } from "../model/flow";
import { changeSample, runTrial, takeAsSample, useBench } from "../state/trials";
import { AttributesInput } from "../ui/AttributesInput";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Switch } from "../ui/Labelled";
import { FaultNotice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import { PeekDialog } from "./PeekDialog";
import { TrialResult } from "./TrialResult";

/** `selected` is the number of the step that is open on the graph. */
export function TrialDrawer({ flow, selected }: { flow: Flow; selected?: string }): ReactElement {
  const { sample, trial } = useBench(flow.name);
  const [perform, setPerform] = useState(false);
  const [peeking, setPeeking] = useState(false);
  const { busy, fault, run } = useAction();
  const start = (): void => run(() => runTrial(flow.name, perform));
  return (
    <section
      className="drawer"
      aria-label="Try it"
      onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !busy && start()}
    >
      <div className="sample">
        <header>
          <h2 className="grow">Sample message</h2>
          <Button icon={Inbox} tone="quiet" onClick={() => setPeeking(true)}>
            Peek one
          </Button>
        </header>
        <div className="stack tight scroll">
          <CodeEditor
            language="json"
            aria-label="Sample body"
            value={sample.body}
            onChange={(body) => changeSample(flow.name, { body })}
          />
          {/* A peeked message replaces the rows. */}
          <AttributesInput
            key={String(peeking)}
            initial={sample.attributes}
            onChange={(attributes) => changeSample(flow.name, { attributes })}
          />
        </div>
        <footer>
          <Switch label="Perform side effects" checked={perform} onChange={setPerform} />
          <Button icon={Play} tone={perform ? "danger" : "primary"} busy={busy} title="Ctrl+Enter" onClick={start}>
            Run
          </Button>
        </footer>
      </div>
      {fault ? (
        <div className="panel-body">
          <FaultNotice fault={fault} />
        </div>
      ) : trial ? (
        <TrialResult key={selected} flow={flow} trial={trial} selected={selected} />
      ) : (
        <Empty icon={FlaskConical} title="Run a message through the draft">
          Steps with side effects are shown, not performed, unless you ask.
        </Empty>
      )}
      {peeking && (
        <PeekDialog
          flow={flow}
          onPick={(message) => takeAsSample(flow.name, message)}
          onClose={() => setPeeking(false)}
        />
      )}
    </section>
  );
}
