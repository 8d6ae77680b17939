import type { ReactElement } from "react";
import { child, keysOf } from "../model/data";
import { set } from "../model/edits";
import type { Section } from "../model/flow";
import { edit, useFileData } from "../state/draft";
import { go, link } from "../state/route";
import { NameDialog } from "../ui/NameDialog";

export function NewFlowDialog({ section, onClose }: { section: Section; onClose: () => void }): ReactElement {
  const isPipeline = section === "pipelines";
  const onName = (name: string): void => {
    edit(set([section, name], isPipeline ? { trigger: null, steps: [] } : { steps: [] }));
    go(link(section, name));
  };
  return (
    <NameDialog
      title={isPipeline ? "New pipeline" : "New operation"}
      action="Create"
      help={isPipeline ? "Such as `intake`. Logs and metrics use it." : "Saved steps, which pipelines run with `use`."}
      taken={keysOf(child(useFileData(), section))}
      onName={onName}
      onClose={onClose}
    />
  );
}
