import { type ReactElement, useState } from "react";
import type { Outcome, Trial, TrialStep } from "../api/types";
import { OutcomeIcon } from "../builder/CardFigures";
import { stepTitle, titleOf } from "../model/describe";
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

/** They come as they ended, so a step that holds others comes after them. */
function parentsFirst(steps: TrialStep[]): TrialStep[] {
  const ordered: TrialStep[] = [];
  for (const step of steps) {
    const isOutside = ({ number }: TrialStep): boolean => !number.startsWith(`${step.number}.`);
    ordered.splice(ordered.findLastIndex(isOutside) + 1, 0, step);
  }
  return ordered;
}

/** The engine labels a step by its id, or else as `set#2.1`. */
function titleOfLabel(label: string): string {
  return label.replace(/^(\w+)#.*/, (_, node: string) => titleOf(node));
}

interface Props {
  flow: Flow;
  trial: Trial;
  selected?: string;
}

export function TrialResult({ flow, trial, selected }: Props): ReactElement {
  const [choice, setChoice] = useState<TrialStep>();
  const { text } = useBench(flow.name);
  const isStale = useDraft((state) => state.text !== text);
  const ordered = parentsFirst(trial.steps);
  const chosen =
    ordered.find((step) => step === choice) ??
    ordered.find(({ number }) => number === selected) ??
    trial.steps.find(({ outcome }) => outcome === "failed") ??
    ordered[0];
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
          {ordered.map((step, at) => {
            const written = isStale ? undefined : steps.get(step.number);
            return (
              <button
                key={at}
                type="button"
                aria-pressed={step === chosen}
                style={{ paddingLeft: step.number.split(".").length * 12 - 4 }}
                onClick={() => setChoice(step)}
              >
                <OutcomeIcon step={step} />
                <span className="note">{step.number}</span>
                <span className="grow clip">{written ? stepTitle(written) : titleOfLabel(step.label)}</span>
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
