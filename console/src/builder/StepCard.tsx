import { CircleAlert, TriangleAlert } from "lucide-react";
import { type KeyboardEvent, memo, type ReactElement } from "react";
import type { NodeSpec } from "../api/types";
import { NodeIcon } from "../graph/NodeIcon";
import { idOf, type Path } from "../model/data";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { builderStore, focusCard, removeStep, select, shiftStep } from "./actions";
import { LiveFigures, TrialMark } from "./CardFigures";

/** Plain values only, so that an edit to one step draws only that card again. */
interface Props {
  id: string;
  pipeline: string;
  /** Empty for the trigger. */
  number: string;
  spec?: NodeSpec;
  title: string;
  summary: string;
  severity?: "error" | "warning";
  /** It is as deployed, so the engine's figures are about it. */
  isLive: boolean;
}

function focusNeighbour(card: Element, by: number): void {
  const cards = [...document.querySelectorAll<HTMLElement>("button.node")];
  cards[cards.indexOf(card as HTMLElement) + by]?.focus();
}

export const StepCard = memo(function StepCard(props: Props): ReactElement {
  const { id, pipeline, number, spec, title, summary, severity, isLive } = props;
  const path = JSON.parse(id) as Path;
  const selected = useStore(builderStore, (state) => !!state.selected && idOf(state.selected) === id);
  const isTrigger = number === "";

  const onKeyDown = (event: KeyboardEvent): void => {
    const by = event.key === "ArrowUp" ? -1 : event.key === "ArrowDown" ? 1 : undefined;
    const canChange = !isTrigger && !sessionStore.state.session?.readOnly;
    if (by && event.altKey && canChange) focusCard(shiftStep(path, by));
    else if (by) focusNeighbour(event.currentTarget, by);
    else if (canChange && (event.key === "Delete" || event.key === "Backspace")) {
      focusNeighbour(event.currentTarget, -1);
      removeStep(path);
    } else return;
    event.preventDefault();
  };

  return (
    <button
      type="button"
      className={`node ${isTrigger ? "trigger" : ""} ${spec ? (severity ?? "") : "unset"}`}
      aria-label={isTrigger ? title : `Step ${number}: ${title}`}
      aria-description={summary}
      aria-pressed={selected}
      onClick={() => (isTrigger && !spec ? builderStore.update({ adding: "trigger" }) : select(path))}
      onKeyDown={onKeyDown}
    >
      <NodeIcon spec={spec} />
      <span className="node-text">
        <span className="row">
          <strong className="clip">{title}</strong>
          {severity === "error" && spec && <CircleAlert className="error" aria-label="Has an error" />}
          {severity === "warning" && <TriangleAlert className="warning" aria-label="Has a warning" />}
        </span>
        <span className="clip note">{summary}</span>
      </span>
      <TrialMark pipeline={pipeline} number={number} />
      {isLive && <LiveFigures pipeline={pipeline} number={number} />}
    </button>
  );
});
