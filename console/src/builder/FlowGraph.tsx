import { type ReactElement, useCallback, useEffect, useMemo, useRef } from "react";
import { Canvas, type Piece } from "../graph/Canvas";
import { type Card, layOutFlow, type Slot } from "../graph/flowLayout";
import { centreOf, type Point } from "../graph/geometry";
import { idOf, type Path, startsWith } from "../model/data";
import { stepSummary, stepTitle } from "../model/describe";
import type { Flow } from "../model/flow";
import { ownProblems } from "../model/problems";
import { useDraft } from "../state/draft";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { builderStore, moveStep, select } from "./actions";
import { SlotButton } from "./SlotButton";
import { StepCard } from "./StepCard";

const dropDistance = 140;

function slotLabel({ branch, index }: Slot): string {
  const next = branch.steps[index];
  if (next) return `Add a step before step ${next.number}`;
  return branch.label ? `Add a step to “${branch.label}”` : "Add a step at the end";
}

/** A step cannot go inside itself. */
function nearestSlot(slots: Slot[], step: Path, [x, y]: Point): Slot | undefined {
  const distance = (slot: Slot): number => Math.hypot(centreOf(slot)[0] - x, centreOf(slot)[1] - y);
  const open = slots.filter((slot) => distance(slot) < dropDistance && !startsWith(slot.branch.place.path, step));
  return open.sort((one, other) => distance(one) - distance(other))[0];
}

export function FlowGraph({ flow, isLive }: { flow: Flow; isLive: boolean }): ReactElement {
  const { parts, wires } = useMemo(() => layOutFlow(flow), [flow]);
  const problems = useDraft((state) => state.problems);
  const selected = useStore(builderStore, (state) => state.selected);
  const readOnly = useReadOnly();

  const slots = useRef<Slot[]>([]);
  useEffect(() => void (slots.current = parts.filter((part) => part.kind === "slot")), [parts]);
  const onAdd = useCallback(
    (id: string) => builderStore.update({ adding: slots.current.find((s) => s.id === id) }),
    [],
  );

  const pieces = useMemo(() => {
    const cardOf = ({ id, step }: Card): ReactElement => {
      const own = ownProblems(step, problems);
      return (
        <StepCard
          id={id}
          pipeline={flow.section === "pipelines" ? flow.name : ""}
          number={step.number}
          spec={step.spec}
          title={stepTitle(step)}
          summary={stepSummary(step)}
          severity={(own.find(({ severity }) => severity === "error") ?? own[0])?.severity}
          isLive={isLive}
        />
      );
    };
    return parts.map((part): Piece => {
      if (part.kind === "card") return { ...part, content: cardOf(part), draggable: !readOnly && !!part.step.number };
      if (part.kind === "label")
        return { ...part, content: <span className={`label clip ${part.tone}`}>{part.text}</span> };
      const look = part.index < part.branch.steps.length ? "between" : part.branch === flow.main ? "end" : "last";
      return { ...part, content: <SlotButton id={part.id} label={slotLabel(part)} look={look} onAdd={onAdd} /> };
    });
  }, [parts, problems, flow, isLive, readOnly, onAdd]);

  const onDrag = (id: string, centre: Point, dropped: boolean): void => {
    const step = JSON.parse(id) as Path;
    const slot = nearestSlot(slots.current, step, centre);
    builderStore.update({ dropSlot: dropped ? undefined : slot?.id });
    if (dropped && slot) moveStep(step, slot.branch.place.path, slot.index);
  };

  return (
    <Canvas
      label="Graph"
      pieces={pieces}
      wires={wires}
      follow={selected && idOf(selected)}
      onDrag={onDrag}
      onBackground={() => select(undefined)}
    />
  );
}
