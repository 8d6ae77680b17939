import { Check, EyeOff, Funnel, X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { TrialStep } from "../api/types";
import { formatCount, formatDuration, formatRate, formatShort } from "../model/format";
import { useDraft } from "../state/draft";
import { liveStore } from "../state/live";
import { useStore } from "../state/store";
import { useBench } from "../state/trials";

interface Props {
  pipeline: string;
  number: string;
}

export function LiveFigures({ pipeline, number }: Props): ReactNode {
  const activity = useStore(liveStore, ({ pipelines }) =>
    number ? pipelines.get(pipeline)?.steps.get(number) : pipelines.get(pipeline)?.activity,
  );
  const total = activity ? activity.succeeded + activity.dropped + activity.failed : 0;
  if (!activity || total === 0) return null;
  const { rate, succeeded, dropped, failed, mean } = activity;
  const title = `${formatCount(succeeded)} succeeded, ${formatCount(dropped)} dropped, ${formatCount(failed)} failed`;
  return (
    <span className="figures" title={title}>
      {rate > 0 ? <b>{formatRate(rate)}</b> : <span>{formatShort(succeeded)} done</span>}
      {number && mean !== undefined && <span>{formatDuration(mean)}</span>}
      {failed > 0 && <span className="error">{formatShort(failed)} failed</span>}
    </span>
  );
}

export function OutcomeIcon({ step }: { step: TrialStep }): ReactElement {
  if (step.outcome === "failed") return <X className="outcome error" aria-label="Failed" />;
  if (step.outcome === "dropped") return <Funnel className="outcome warning" aria-label="Dropped" />;
  if (!step.performed) return <EyeOff className="outcome neutral" aria-label="Not performed" />;
  return <Check className="outcome good" aria-label="Succeeded" />;
}

/** How the step fared in the last trial run, until the draft changes. */
export function TrialMark({ pipeline, number }: Props): ReactNode {
  const { trial, text } = useBench(pipeline);
  const isCurrent = useDraft((state) => state.text === text);
  const step = isCurrent && trial?.steps.findLast((each) => each.number === number);
  return step && <OutcomeIcon step={step} />;
}
