import { ArrowUp, Plus, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { FieldType } from "../api/types";
import { child, keysOf, listOf, unusedName } from "../model/data";
import { all, insert, move, rename } from "../model/edits";
import { blank, firstCase } from "../model/flow";
import { memberPlace, type Place, removeMember, write } from "../model/place";
import { type Located, problemsUnder } from "../model/problems";
import { edit } from "../state/draft";
import { Button, IconButton } from "../ui/Button";
import type { Labelling } from "../ui/Labelled";
import { Control } from "./Control";
import type { ControlProps } from "./controlProps";
import { FieldList, settingsOf } from "./FieldList";

const anyText: FieldType = { kind: "text" };

function labelOf(label: string, { path }: Place, problems: Located[]): Labelling {
  return { "aria-label": label, "aria-invalid": problemsUnder(problems, path).some((p) => p.severity === "error") };
}

export function ListControl({ type, place, labelling, problems = [] }: ControlProps): ReactElement {
  const { element = anyText } = type;
  const items = listOf(place.value);
  const empty = blank(element) ?? "";
  // A case with no condition takes all the rest, so a new one goes before it.
  const endsOpen =
    element.fields?.some(({ name }) => name === "when") && items.length > 0 && !child(items.at(-1) ?? null, "when");
  const addition = endsOpen
    ? insert(place.path, items.length - 1, firstCase(element))
    : insert(place.path, items.length, empty);
  const add = (): void => edit(all(place.prepare, addition));
  return (
    <div className="stack tight" role="group" aria-label={labelling["aria-label"]}>
      {items.map((_, index) => {
        const item = memberPlace(place, index, empty);
        const name = `${labelling["aria-label"]} ${index + 1}`;
        const moveUp = (): void => edit(move(item.path, place.path, index - 1));
        return (
          <div key={index} className={element.fields ? "item group" : "item"}>
            {element.fields ? (
              <FieldList
                parent={item.path}
                settings={settingsOf(item, element.fields)}
                problems={problemsUnder(problems, item.path)}
              />
            ) : (
              <Control type={element} place={item} fallback="" labelling={labelOf(name, item, problems)} />
            )}
            <IconButton icon={ArrowUp} label={`Move ${name} up`} disabled={index === 0} onClick={moveUp} />
            <IconButton icon={X} label={`Remove ${name}`} onClick={() => edit(removeMember(place, index))} />
          </div>
        );
      })}
      <Button icon={Plus} tone="quiet" className="add" onClick={add}>
        Add
      </Button>
    </div>
  );
}

interface KeyProps {
  name: string;
  label: string;
  taken: string[];
  onRename: (name: string) => void;
}

/** A key changes only once it is complete, since halfway it may equal another. */
function KeyInput({ name, label, taken, onRename }: KeyProps): ReactElement {
  const [typed, setTyped] = useState<string>();
  const wanted = typed?.trim() ?? name;
  const invalid = wanted !== name && (wanted === "" || taken.includes(wanted));
  const commit = (): void => {
    if (wanted !== name && !invalid) onRename(wanted);
    setTyped(undefined);
  };
  return (
    <input
      className="mono"
      aria-label={label}
      aria-invalid={invalid}
      spellCheck={false}
      value={typed ?? name}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && commit()}
    />
  );
}

export function MapControl({ type, place, labelling, problems = [] }: ControlProps): ReactElement {
  const keys = keysOf(place.value);
  const add = (): void => edit(write(memberPlace(place, unusedName("name", keys, ""), ""), ""));
  return (
    <div className="stack tight" role="group" aria-label={labelling["aria-label"]}>
      {keys.map((key, index) => {
        const entry = memberPlace(place, key, "");
        return (
          <div key={index} className="pair">
            <KeyInput
              name={key}
              label={`Name ${index + 1}`}
              taken={keys}
              onRename={(name) => edit(rename(entry.path, name))}
            />
            <Control
              type={type.element ?? anyText}
              place={entry}
              fallback=""
              labelling={labelOf(`Value of ${key}`, entry, problems)}
            />
            <IconButton icon={X} label={`Remove ${key}`} onClick={() => edit(removeMember(place, key))} />
          </div>
        );
      })}
      <Button icon={Plus} tone="quiet" className="add" onClick={add}>
        Add
      </Button>
    </div>
  );
}
