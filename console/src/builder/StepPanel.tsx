import { ArrowDown, ArrowUp, CopyPlus, Replace, Trash } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { ScopeContext } from "../editor/CodeEditor";
import { Editable } from "../forms/Editable";
import { FieldList, type Setting, settingAt, settingsOf } from "../forms/FieldList";
import { NodeIcon } from "../graph/NodeIcon";
import { dataAt, startsWith, textOf } from "../model/data";
import { stepTitle } from "../model/describe";
import { type Flow, parameter, parameterPlace, type Step } from "../model/flow";
import { type Located, ownProblems } from "../model/problems";
import { useDraft, useSpecs } from "../state/draft";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { Button, IconButton } from "../ui/Button";
import { Copyable } from "../ui/CopyButton";
import { Prose } from "../ui/Prose";
import { SidePanel } from "../ui/SidePanel";
import { Tabs } from "../ui/Tabs";
import { builderStore, canShift, duplicateStep, focusCard, removeStep, select, shiftStep } from "./actions";
import { useScope } from "./useScope";

const tabs = ["Parameters", "Settings"] as const;
type Tab = (typeof tabs)[number];

function StepButtons({ step }: { step: Step }): ReactElement {
  const { path } = step.place;
  if (!step.number) {
    return (
      <Button icon={Replace} tone="quiet" onClick={() => builderStore.update({ adding: "trigger" })}>
        Change the trigger
      </Button>
    );
  }
  return (
    <>
      <IconButton icon={ArrowUp} label="Move up" disabled={!canShift(path, -1)} onClick={() => shiftStep(path, -1)} />
      <IconButton icon={ArrowDown} label="Move down" disabled={!canShift(path, 1)} onClick={() => shiftStep(path, 1)} />
      <IconButton icon={CopyPlus} label="Duplicate" onClick={() => duplicateStep(path)} />
      <span className="grow" />
      <Button icon={Trash} tone="quiet" onClick={() => removeStep(path)}>
        Remove
      </Button>
    </>
  );
}

/** Where to call an HTTP trigger, once something listens. */
function Address({ step }: { step: Step }): ReactNode {
  const base = useStore(sessionStore, (state) => state.session?.httpUrl);
  const path = textOf(parameter(step, "path"));
  return base && path && <Copyable text={base + path} what="trigger's URL" />;
}

function useStepSettings(flow: Flow, step: Step): Setting[] {
  const { stepSettings } = useSpecs();
  if (!step.number) return [];
  // The `defaults` apply to the steps inside a container, and not to the container, which has no timeout.
  const inherits = step.spec?.kind !== "branch" && step.spec?.kind !== "fan_out";
  const fields = stepSettings.map((field) =>
    field.name === "timeout" && !inherits ? { ...field, defaultNote: "none" } : field,
  );
  return settingsOf(step.place, fields)
    .filter(({ name, place }) => name !== "into" || step.spec?.result || place.value !== null)
    .map((setting) => ({
      ...setting,
      inherited: inherits ? dataAt(flow.place.value, ["defaults", setting.name]) : null,
    }));
}

export function StepPanel({ flow, step }: { flow: Flow; step: Step }): ReactElement {
  const [tab, setTab] = useState<Tab>("Parameters");
  const problems = ownProblems(
    step,
    useDraft((state) => state.problems),
  );
  const scope = useScope(flow, step);
  const settings = useStepSettings(flow, step);
  const parameters = step.spec?.fields.map((field) => settingAt(field, parameterPlace(step, field))) ?? [];
  const tabOf = ({ path }: Located): Tab =>
    settings.some((s) => startsWith(path, s.path)) ? "Settings" : "Parameters";
  const own = problems.filter((problem) => tabOf(problem) === tab);
  const close = (): void => {
    select(undefined);
    focusCard(step.place.path);
  };

  const focusesPanel = useStore(builderStore, (state) => state.focusesPanel);
  useEffect(() => {
    if (!focusesPanel) return;
    builderStore.update({ focusesPanel: false });
    requestAnimationFrame(() => {
      const panel = document.querySelector<HTMLElement>(".side-panel");
      (panel?.querySelector<HTMLElement>(":is(input, select, .add):enabled, .cm-content") ?? panel)?.focus();
    });
  }, [focusesPanel]);

  const heading = (
    <>
      <NodeIcon spec={step.spec} />
      <span className="node-text">
        <h2 className="clip">{stepTitle(step)}</h2>
        <span className="note">{step.number ? `${step.name} · step ${step.number}` : "starts the pipeline"}</span>
      </span>
    </>
  );
  return (
    <SidePanel label="Step" heading={heading} onClose={close}>
      {step.number && <Tabs label="Panels" names={tabs} chosen={tab} flagged={problems.map(tabOf)} onChoose={setTab} />}
      <ScopeContext value={scope}>
        <Editable className="panel-body stack">
          {tab === "Parameters" ? (
            <>
              <p className="muted">
                <Prose text={step.spec?.summary ?? ""} />
              </p>
              {!step.number && step.name === "http" && <Address step={step} />}
              <FieldList parent={step.node.path} settings={parameters} problems={own} />
              {step.spec?.result && (
                <p className="help">
                  <strong>Result.</strong> <Prose text={step.spec.result} />
                </p>
              )}
            </>
          ) : (
            <FieldList parent={step.place.path} settings={settings} problems={own} />
          )}
        </Editable>
      </ScopeContext>
      <Editable className="panel-foot">
        <StepButtons step={step} />
      </Editable>
    </SidePanel>
  );
}
