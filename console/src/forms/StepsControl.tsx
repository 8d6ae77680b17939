import type { ReactElement } from "react";
import { listOf, textOf } from "../model/data";
import { plural } from "../model/format";
import { write } from "../model/place";
import { edit } from "../state/draft";
import { Select } from "../ui/Select";
import { type ControlProps, typeInto } from "./controlProps";

const ownSteps = "steps";

/** Steps are edited on the graph. `on_error` may be a word in their place. */
export function StepsControl({ type, place, fallback, labelling }: ControlProps): ReactElement {
  if (!type.choices?.length) {
    return <p className="on-graph">{plural(listOf(place.value).length, "step")}, on the graph</p>;
  }
  return (
    <Select
      {...labelling}
      value={Array.isArray(place.value) ? ownSteps : textOf(place.value)}
      options={[["", `Default (${fallback})`], ...type.choices, [ownSteps, "run an error path"]]}
      onChange={(choice) => (choice === ownSteps ? edit(write(place, [])) : typeInto(place, choice))}
    />
  );
}
