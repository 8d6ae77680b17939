import { type ReactElement, useState } from "react";
import type { Field, FieldType } from "../api/types";
import { isMap, textOf } from "../model/data";
import { titleOf } from "../model/describe";
import { formatCount, formatDuration } from "../model/format";
import type { Located } from "../model/problems";
import { Labelled } from "../ui/Labelled";
import { Prose } from "../ui/Prose";
import { Control } from "./Control";
import { FieldList, type Setting, settingsOf } from "./FieldList";
import { ProblemList } from "./ProblemList";
import { SecretControl } from "./SecretControl";

function rangeOf({ kind, min, max }: FieldType): string | undefined {
  const format = kind === "duration" ? formatDuration : formatCount;
  return min === undefined || max === undefined ? undefined : `${format(min)} to ${format(max)}`;
}

function defaultOf({ default: value, defaultNote, type }: Field): string {
  if (defaultNote) return defaultNote.replaceAll("`", "");
  if (value === undefined || typeof value === "object") return "";
  return type.kind === "duration" && typeof value === "number" ? formatDuration(value) : String(value);
}

interface Props {
  setting: Setting;
  problems: Located[];
}

/** It opens once it holds something, and stays open when its last field is emptied. */
function FieldGroup({ setting: { field, place }, problems }: Props): ReactElement {
  const [wasFilled, setWasFilled] = useState(false);
  if (place.value !== null && !wasFilled) setWasFilled(true);
  // A switch that stands for the group, as in `tls: true`, is on by default only beside other fields.
  const fields = (field.type.fields ?? []).map((each) =>
    each.form === "shorthand" && each.default === true && !isMap(place.value) ? { ...each, default: false } : each,
  );
  return (
    <details className="group" open={wasFilled}>
      <summary>{titleOf(field.name)}</summary>
      <p className="help">
        <Prose text={field.help} />
      </p>
      <FieldList parent={place.path} settings={settingsOf(place, fields)} problems={problems} />
    </details>
  );
}

export function FieldRow({ setting, problems }: Props): ReactElement {
  const { field, place, inherited = null } = setting;
  if (field.type.kind === "object") return <FieldGroup setting={setting} problems={problems} />;
  const inherits = inherited !== null && place.value === null;
  const notes = [field.required && "required", inherits && "inherited from the pipeline", rangeOf(field.type)];
  const fallback = inherited === null ? defaultOf(field) : textOf(inherited) || "the pipeline's error steps";
  // Each item of such a list is a form, which shows its own.
  const isShownInside = ({ path }: Located): boolean => !!field.type.element?.fields && path.length > place.path.length;
  // The problem of a missing field ends with the field's help.
  const help = problems.some(({ text }) => text.endsWith(field.help)) ? undefined : field.help;
  const Input = field.secret && field.type.kind !== "map" ? SecretControl : Control;
  return (
    <Labelled
      label={titleOf(field.name)}
      note={notes.filter(Boolean).join(" · ")}
      help={help}
      messages={<ProblemList problems={problems.filter((problem) => !isShownInside(problem))} />}
      invalid={problems.some((problem) => problem.severity === "error")}
    >
      {(labelling) => (
        <Input type={field.type} place={place} fallback={fallback} labelling={labelling} problems={problems} />
      )}
    </Labelled>
  );
}
