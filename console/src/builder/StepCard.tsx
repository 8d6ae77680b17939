import { CircleAlert, TriangleAlert } from "lucide-react";
import { type KeyboardEvent, memo, type MouseEvent, type ReactElement } from "react";
import type { NodeSpec } from "../api/types";
import { NodeIcon } from "../graph/NodeIcon";
import { idOf, type Path } from "../model/data";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { builderStore, focusNeighbour, removeStep, select, shiftStep } from "./actions";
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

export const StepCard = memo(function StepCard(props: Props): ReactElement {
  const { id, pipeline, number, spec, title, summary, severity, isLive } = props;
  const path = JSON.parse(id) as Path;
  const selected = useStore(builderStore, (state) => !!state.selected && idOf(state.selected) === id);
  const isTrigger = number === "";

  const onKeyDown = (event: KeyboardEvent): void => {
    const by = event.key === "ArrowUp" ? -1 : event.key === "ArrowDown" ? 1 : undefined;
    const canChange = !isTrigger && !sessionStore.state.session?.readOnly;
    if (by && event.altKey && canChange) shiftStep(path, by);
    else if (by) focusNeighbour(path, by);
    else if (event.key === "Escape") select(undefined);
    else if (canChange && (event.key === "Delete" || event.key === "Backspace")) removeStep(path);
    else return;
    event.preventDefault();
  };
  // A click that counts no presses came from the keyboard.
  const onClick = ({ detail }: MouseEvent): void =>
    builderStore.update(isTrigger && !spec ? { adding: "trigger" } : { selected: path, focusesPanel: detail === 0 });

  return (
    <button
      type="button"
      className={`node ${isTrigger ? "trigger" : ""} ${spec ? (severity ?? "") : "unset"}`}
      aria-label={isTrigger ? title : `Step ${number}: ${title}`}
      aria-description={summary}
      aria-pressed={selected}
      onClick={onClick}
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
