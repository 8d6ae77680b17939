import { Trash } from "lucide-react";
import type { ReactElement } from "react";
import { Editable } from "../forms/Editable";
import { FieldList, type Setting, settingsOf } from "../forms/FieldList";
import { remove } from "../model/edits";
import { sectionFields } from "../model/flow";
import { entryPlace } from "../model/place";
import { problemsUnder } from "../model/problems";
import { edit, useDraft, useFileData, useSpecs } from "../state/draft";
import { toast } from "../state/toasts";
import { Button } from "../ui/Button";

/** The queue's entry in the draft. */
export default function QueueSettings({ entry }: { entry: string }): ReactElement {
  const place = entryPlace(useFileData(), ["queues", entry]);
  const problems = problemsUnder(
    useDraft((state) => state.problems),
    place.path,
  );
  const settings = settingsOf(place, sectionFields(useSpecs(), "queues"));
  // These two turn it into a queue that Millrace leaves alone, which is seldom what one comes for.
  const isAddress = ({ name }: Setting): number => Number(name === "url" || name === "arn");
  settings.sort((one, other) => isAddress(one) - isAddress(other));
  const onRemove = (): void => {
    edit(remove(place.path));
    toast(`Removed ${entry} from the draft. The queue and its messages are never deleted.`);
  };
  return (
    <Editable className="stack">
      <h2>In the file</h2>
      <FieldList parent={place.path} settings={settings} problems={problems} />
      <Button icon={Trash} className="add" onClick={onRemove}>
        Remove from the file
      </Button>
    </Editable>
  );
}
