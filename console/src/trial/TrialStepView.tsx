import type { ReactElement } from "react";
import type { NodeSpec, Snapshot, TrialStep } from "../api/types";
import { CodeEditor } from "../editor/CodeEditor";
import { changeSample, useBench } from "../state/trials";
import { Facts } from "../ui/Facts";
import { JsonView } from "../ui/JsonView";
import { Labelled } from "../ui/Labelled";
import { Notice } from "../ui/Notice";

function Message({ title, snapshot }: { title: string; snapshot: Snapshot }): ReactElement {
  const extras = (["attributes", "vars"] as const).filter((part) => !/^(\{\}|null|)$/.test(snapshot[part]));
  return (
    <div className="stack tight">
      <h3>{title}</h3>
      <JsonView label={title} text={snapshot.body} />
      {extras.map((part) => (
        <div key={part}>
          <span className="note">{part}</span>
          <JsonView label={`${title} ${part}`} text={snapshot[part]} />
        </div>
      ))}
    </div>
  );
}

interface Props {
  pipeline: string;
  step: TrialStep;
  spec?: NodeSpec;
}

export function TrialStepView({ pipeline, step, spec }: Props): ReactElement {
  const { results } = useBench(pipeline).sample;
  const setResult = (text: string): void => changeSample(pipeline, { results: { ...results, [step.number]: text } });
  const isSkipped = !step.performed && step.outcome !== "failed";
  return (
    <>
      {isSkipped && (
        <Notice tone="info" title="Not performed.">
          It has side effects, so it is only shown.
        </Notice>
      )}
      <div className="side-by-side">
        <Message title="Input" snapshot={step.input} />
        {isSkipped && step.settings && (
          <div className="stack tight">
            <h3>Would run with</h3>
            <JsonView label="Would run with" text={step.settings} />
          </div>
        )}
        {step.outcome !== "failed" && <Message title="Output" snapshot={step.output} />}
      </div>
      {!step.settings && <Facts facts={(step.arguments ?? []).map(({ expression, value }) => [expression, value])} />}
      {isSkipped && spec?.result && (
        <Labelled label="Pretend that it gives" help="JSON. The next run takes it as this step's result.">
          {(labelling) => (
            <CodeEditor {...labelling} language="json" value={results[step.number] ?? ""} onChange={setResult} />
          )}
        </Labelled>
      )}
    </>
  );
}
