import type { Node } from "yaml";
import type { Field } from "../api/types";
import { child, type Data, dataAt, isMap, type Key, keysOf, type Path } from "./data";
import type { Edit } from "./document";
import { all, remove, set, wrap } from "./edits";

/** Where a value is in the file, or would be. It hides the short forms, so that a form need not know them. */
export interface Place {
  path: Path;
  value: Data;
  /** Writes out the shorthands above it, so that `path` can be written to. */
  prepare?: Edit;
  clear: Edit;
}

export function write(place: Place, value: Data | Node): Edit {
  return all(place.prepare, set(place.path, value));
}

/** An entry of a section, such as one queue. It stays when its last setting goes. */
export function entryPlace(data: Data, path: Path): Place {
  return { path, value: dataAt(data, path), clear: set(path, {}) };
}

/** A member of a map or a list that stays, as `empty`, when it is cleared. */
export function memberPlace(parent: Place, key: Key, empty: Data): Place {
  const path = [...parent.path, key];
  return {
    path,
    value: child(parent.value, key),
    prepare: parent.prepare,
    clear: all(parent.prepare, set(path, empty)),
  };
}

export function removeMember(parent: Place, key: Key): Edit {
  const size = Array.isArray(parent.value) ? parent.value.length : keysOf(parent.value).length;
  return size === 1 ? parent.clear : remove([...parent.path, key]);
}

/** `fields` are all those of `parent`, and `field` is one of them. */
export function fieldPlace(parent: Place, fields: Field[], field: Field): Place {
  const isShort = !isMap(parent.value);
  if (field.form === "whole" || (field.form === "shorthand" && isShort)) return parent;
  const shorthand = fields.find((each) => each.form === "shorthand");
  const mustWrap = shorthand && isShort && parent.value !== null;
  return {
    path: [...parent.path, field.name],
    value: child(parent.value, field.name),
    prepare: all(parent.prepare, mustWrap ? wrap(parent.path, shorthand.name) : undefined),
    clear: keysOf(parent.value).includes(field.name) ? removeMember(parent, field.name) : all(),
  };
}

export function placeOfField(parent: Place, fields: Field[], name: string): Place | undefined {
  const field = fields.find((each) => each.name === name);
  return field && fieldPlace(parent, fields, field);
}
