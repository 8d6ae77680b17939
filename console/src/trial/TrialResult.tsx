import { type ReactElement, useState } from "react";
import type { Outcome, Trial } from "../api/types";
import { OutcomeIcon } from "../builder/CardFigures";
import { stepTitle } from "../model/describe";
import { allSteps, type Flow } from "../model/flow";
import { formatDuration } from "../model/format";
import { useDraft } from "../state/draft";
import { useBench } from "../state/trials";
import { Badge, type Tone } from "../ui/Badge";
import { FaultNotice } from "../ui/Notice";
import { TrialStepView } from "./TrialStepView";

const outcomes: Record<Outcome, [string, Tone]> = {
  next: ["Succeeded", "good"],
  finished: ["Succeeded", "good"],
  dropped: ["Dropped", "warning"],
  failed: ["Failed", "error"],
};

export function TrialResult({ flow, trial }: { flow: Flow; trial: Trial }): ReactElement {
  const [choice, setChoice] = useState<{ trial: Trial; index: number }>();
  const { text } = useBench(flow.name);
  const isStale = useDraft((state) => state.text !== text);
  const firstFailure = trial.outcome === "failed" ? trial.steps.findIndex((step) => step.outcome === "failed") : -1;
  const index = choice?.trial === trial ? choice.index : Math.max(firstFailure, 0);
  const chosen = trial.steps[index];
  const steps = new Map(allSteps(flow).map((step) => [step.number, step]));
  const [word, tone] = outcomes[trial.outcome];
  return (
    <>
      <div className="trace">
        <header role="status">
          <Badge tone={tone}>{word}</Badge>
          <span className="note">
            {isStale ? "before your edit" : `in ${formatDuration(trial.milliseconds / 1000)}`}
          </span>
        </header>
        <div className="scroll">
          {trial.steps.map((step, at) => {
            const written = isStale ? undefined : steps.get(step.number);
            return (
              <button
                key={at}
                type="button"
                aria-pressed={at === index}
                onClick={() => setChoice({ trial, index: at })}
              >
                <OutcomeIcon step={step} />
                <span className="note">{step.number}</span>
                <span className="grow clip">{written ? stepTitle(written) : step.label}</span>
                <span className="note">{formatDuration(step.milliseconds / 1000)}</span>
              </button>
            );
          })}
          {trial.truncated && <p className="note">The run was longer; this is its start.</p>}
        </div>
      </div>
      <div className="panel-body stack">
        <FaultNotice fault={chosen ? chosen.error : trial.error} />
        {chosen && <TrialStepView pipeline={flow.name} step={chosen} spec={steps.get(chosen.number)?.spec} />}
      </div>
    </>
  );
}
