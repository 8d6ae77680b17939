import type { ReactElement } from "react";
import type { Field } from "../api/types";
import type { Data, Path } from "../model/data";
import { fieldPlace, type Place } from "../model/place";
import { type Located, ownerOf } from "../model/problems";
import { FieldRow } from "./FieldRow";
import { ProblemList } from "./ProblemList";

export interface Setting {
  name: string;
  path: Path;
  field: Field;
  place: Place;
  /** From the pipeline's `defaults`. */
  inherited?: Data;
}

export function settingAt(field: Field, place: Place, inherited?: Data): Setting {
  return { name: field.name, path: place.path, field, place, inherited };
}

export function settingsOf(parent: Place, fields: Field[]): Setting[] {
  return fields.map((field) => settingAt(field, fieldPlace(parent, fields, field)));
}

/** Help that begins "For `csv`" marks a setting of one choice, which is left out until that is chosen. */
function applies({ field, place }: Setting, all: Setting[]): boolean {
  const [, choice = ""] = /^For `(\w+)`/.exec(field.help) ?? [];
  const chooser = all.find((other) => other.field.type.choices?.includes(choice));
  return !chooser || place.value !== null || (chooser.place.value ?? chooser.field.default) === choice;
}

interface Props {
  /** The map that holds the settings. */
  parent: Path;
  settings: Setting[];
  /** Each is shown on its field, or else on top. */
  problems: Located[];
}

/** A form made from a spec. */
export function FieldList({ parent, settings, problems }: Props): ReactElement {
  const problemsOf = (setting?: Setting): Located[] =>
    problems.filter((problem) => ownerOf(problem, parent, settings) === setting);
  return (
    <div className="stack">
      <ProblemList problems={problemsOf(undefined)} />
      {settings
        .filter((setting) => applies(setting, settings) || problemsOf(setting).length > 0)
        .map((setting) => (
          <FieldRow key={setting.name} setting={setting} problems={problemsOf(setting)} />
        ))}
    </div>
  );
}
