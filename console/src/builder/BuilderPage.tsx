import { FileCode, FlaskConical, SearchX, Settings2 } from "lucide-react";
import { type ReactElement, useMemo } from "react";
import { FileEditor } from "../editor/FileEditor";
import { child, dataAt, idOf, keysOf, samePath } from "../model/data";
import { findStep, type Flow, readFlow, type Section } from "../model/flow";
import { useDraft, useFileData, useSpecs } from "../state/draft";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { TrialDrawer } from "../trial/TrialDrawer";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { PageHeader } from "../ui/PageHeader";
import { PauseButton, StateBadge } from "../watch/PipelineState";
import { addStep, builderStore, chooseTrigger, select } from "./actions";
import { FlowGraph } from "./FlowGraph";
import { FlowPanel, flowProblems } from "./FlowPanel";
import { Palette } from "./Palette";
import { StepPanel } from "./StepPanel";

function OpenPalette({ flow: { trigger } }: { flow: Flow }): ReactElement | undefined {
  const specs = useSpecs();
  const adding = useStore(builderStore, (state) => state.adding);
  const onClose = (): void => builderStore.update({ adding: undefined });
  if (adding !== "trigger") {
    return (
      adding && (
        <Palette title="Add a step" specs={specs.steps} onChoose={(s) => addStep(adding, s)} onClose={onClose} />
      )
    );
  }
  return (
    trigger && (
      <Palette
        title="Choose a trigger"
        specs={specs.triggers}
        onChoose={(s) => chooseTrigger(trigger, s)}
        onClose={onClose}
      />
    )
  );
}

function Builder({ flow }: { flow: Flow }): ReactElement {
  const { section, name, place } = flow;
  const selected = useStore(builderStore, (state) => state.selected);
  const showsYaml = useStore(builderStore, (state) => state.showsYaml);
  const canTry = !useReadOnly() && section === "pipelines";
  const trying = useStore(builderStore, (state) => state.trying) && canTry;
  const hasProblem =
    flowProblems(
      flow,
      useDraft((state) => state.problems),
    ).length > 0;
  const deployed = useDraft((state) => dataAt(state.deployed, place.path));
  const isDeployed = useMemo(() => JSON.stringify(deployed) === JSON.stringify(place.value), [deployed, place]);
  const step = selected && findStep(flow, selected);
  const showsSettings = !!selected && samePath(selected, place.path);
  const start = useMemo(() => [section, name], [section, name]);

  const detail = (
    <>
      {section === "pipelines" ? <StateBadge name={name} /> : <Badge>Operation</Badge>}
      {deployed !== null && !isDeployed && <Badge tone="warning">Edited</Badge>}
    </>
  );
  return (
    <>
      <PageHeader title={name} detail={detail}>
        {section === "pipelines" && <PauseButton name={name} />}
        <Button
          icon={Settings2}
          aria-pressed={showsSettings}
          onClick={() => select(showsSettings ? undefined : place.path)}
        >
          Settings {hasProblem && <span className="dot error" title="Has a problem" />}
        </Button>
        <Button icon={FileCode} aria-pressed={showsYaml} onClick={() => builderStore.update({ showsYaml: !showsYaml })}>
          YAML
        </Button>
        {canTry && (
          <Button icon={FlaskConical} aria-pressed={trying} onClick={() => builderStore.update({ trying: !trying })}>
            Try it
          </Button>
        )}
      </PageHeader>
      <div className="split">
        <FlowGraph flow={flow} isLive={isDeployed} />
        {showsYaml && <FileEditor reveal={step ? selected : start} />}

        {step && <StepPanel key={idOf(step.place.path) + step.name} flow={flow} step={step} />}
        {showsSettings && <FlowPanel flow={flow} />}
      </div>
      {trying && <TrialDrawer flow={flow} selected={step?.number} />}
      <OpenPalette flow={flow} />
    </>
  );
}

export default function BuilderPage({ section, name }: { section: Section; name: string }): ReactElement {
  const specs = useSpecs();
  const file = useFileData();
  const flow = useMemo(() => readFlow(specs, file, section, name), [specs, file, section, name]);
  if (keysOf(child(file, section)).includes(name)) return <Builder flow={flow} />;
  return (
    <Empty icon={SearchX} title={`The draft has no “${name}”`}>
      It may have been renamed or removed. Pick another on the left, or undo.
    </Empty>
  );
}
