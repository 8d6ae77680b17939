import { Pause, Play } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { call } from "../api/client";
import type { PipelineStatus } from "../api/types";
import { liveStore, refreshPipelines } from "../state/live";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { toastError } from "../state/toasts";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";

type State = PipelineStatus["state"] | "absent";

const looks: Record<State, [string, Tone]> = {
  starting: ["Starting", "neutral"],
  polling: ["Running", "good"],
  paused: ["Paused", "warning"],
  outage: ["Waiting out an outage", "warning"],
  failing: ["Failing", "error"],
  draining: ["Draining", "neutral"],
  stopped: ["Stopped", "neutral"],
  absent: ["Not deployed", "neutral"],
};

function usePipelineState(name: string): State {
  return useStore(liveStore, ({ pipelines }) => pipelines.get(name)?.status.state ?? "absent");
}

export function StateBadge({ name }: { name: string }): ReactElement {
  const [word, tone] = looks[usePipelineState(name)];
  return <Badge tone={tone}>{word}</Badge>;
}

export function StateDot({ name }: { name: string }): ReactElement {
  const [word, tone] = looks[usePipelineState(name)];
  return <span className={`dot ${tone}`} title={word} aria-hidden />;
}

export function PauseButton({ name }: { name: string }): ReactNode {
  const state = usePipelineState(name);
  if (useReadOnly() || state === "absent") return null;
  const paused = state === "paused";
  const toggle = (): void =>
    void call("POST /api/pipelines/pause", { name, paused: !paused }).then(refreshPipelines).catch(toastError);
  return (
    <Button icon={paused ? Play : Pause} onClick={toggle}>
      {paused ? "Resume" : "Pause"}
    </Button>
  );
}
