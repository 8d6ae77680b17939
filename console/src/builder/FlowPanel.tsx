import { Pencil, Trash } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Editable } from "../forms/Editable";
import { FieldList, settingsOf } from "../forms/FieldList";
import { child, keysOf, startsWith } from "../model/data";
import { remove, rename } from "../model/edits";
import { allSteps, type Flow } from "../model/flow";
import { type Located, problemsUnder } from "../model/problems";
import { edit, useDraft, useFileData } from "../state/draft";
import { go, link } from "../state/route";
import { toast } from "../state/toasts";
import { Button } from "../ui/Button";
import { NameDialog } from "../ui/NameDialog";
import { SidePanel } from "../ui/SidePanel";
import { select } from "./actions";

/** Those that the graph does not show. */
export function flowProblems(flow: Flow, problems: Located[]): Located[] {
  const steps = allSteps(flow);
  // A pipeline that is still to be filled in shows that plainly enough.
  if (flow.main.steps.length === 0 || flow.trigger?.name === "") return [];
  return problemsUnder(problems, flow.place.path).filter(
    ({ path }) => !steps.some((s) => startsWith(path, s.place.path)),
  );
}

/** The settings of a pipeline or an operation itself. */
export function FlowPanel({ flow }: { flow: Flow }): ReactElement {
  const [renaming, setRenaming] = useState(false);
  const names = keysOf(child(useFileData(), flow.section));
  const problems = flowProblems(
    flow,
    useDraft((state) => state.problems),
  );
  const settings = settingsOf(flow.place, flow.fields).filter(({ name }) => name !== "trigger" && name !== "steps");
  const onName = (name: string): void => {
    edit(rename(flow.place.path, name));
    go(link(flow.section, name));
  };
  const onDelete = (): void => {
    edit(remove(flow.place.path));
    toast(`Removed ${flow.name} from the draft. Undo brings it back.`);
    go(link());
  };
  return (
    <SidePanel
      takesFocus
      label="Settings"
      heading={<h2 className="grow">Settings</h2>}
      onClose={() => select(undefined)}
    >
      <Editable className="panel-body">
        <FieldList parent={flow.place.path} settings={settings} problems={problems} />
      </Editable>
      <Editable className="panel-foot">
        <Button icon={Pencil} tone="quiet" onClick={() => setRenaming(true)}>
          Rename
        </Button>
        <span className="grow" />
        <Button icon={Trash} tone="quiet" onClick={onDelete}>
          Remove
        </Button>
      </Editable>
      {renaming && (
        <NameDialog
          title={`Rename ${flow.name}`}
          action="Rename"
          help="Logs and metrics use it."
          initial={flow.name}
          taken={names.filter((name) => name !== flow.name)}
          onName={onName}
          onClose={() => setRenaming(false)}
        />
      )}
    </SidePanel>
  );
}
