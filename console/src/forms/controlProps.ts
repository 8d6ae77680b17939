import type { FieldType } from "../api/types";
import { idOf } from "../model/data";
import { type Place, write } from "../model/place";
import type { Located } from "../model/problems";
import { edit } from "../state/draft";
import type { Labelling } from "../ui/Labelled";

/** What every control of a generated form gets. */
export interface ControlProps {
  type: FieldType;
  place: Place;
  /** What applies while it is empty. */
  fallback: string;
  labelling: Labelling;
  /** Those of the whole field, so that a list or a map can point at the entry. */
  problems?: Located[];
}

/** Emptying a field takes it out of the file. */
export function typeInto(place: Place, text: string): void {
  edit(text === "" ? place.clear : write(place, text), idOf(place.path));
}
