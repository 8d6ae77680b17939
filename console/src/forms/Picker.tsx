import type { ReactElement } from "react";
import { child, keysOf, textOf } from "../model/data";
import { set } from "../model/edits";
import { fileQueues, isFifo, queueNameProblem } from "../model/queues";
import { edit, useFileData } from "../state/draft";
import { queuesStore } from "../state/queues";
import { type Choice, Combobox } from "../ui/Combobox";
import { type ControlProps, typeInto } from "./controlProps";

/** Offers the queues, connections or operations that there are. */
export function Picker({ type, place, fallback, labelling }: ControlProps): ReactElement {
  const file = useFileData();
  const value = textOf(place.value);
  let choices: Choice[] = keysOf(child(file, `${type.kind}s`)).map((label) => ({ label }));
  let extra: Choice | undefined;
  if (type.kind === "queue") {
    const listed = fileQueues(file);
    const names = new Set(listed.flatMap(({ key, name }) => [key, name]));
    const others = [...queuesStore.state.queues.values()].filter(({ name }) => !names.has(name));
    choices = [
      ...listed.map(({ key, name, connection }) => ({ label: key, detail: isFifo(name) ? "FIFO" : connection })),
      ...others.map(({ name }) => ({ label: name, detail: "not in the file" })),
    ];
    if (!names.has(value) && !queueNameProblem(value.replace(/\.fifo$/, ""))) {
      extra = { label: `Add the queue “${value}” to the file`, run: (): void => edit(set(["queues", value], {})) };
    }
  }
  return (
    <Combobox
      {...labelling}
      value={value}
      placeholder={fallback || "Pick one, or type a name"}
      choices={choices}
      extra={extra}
      onChange={(text) => typeInto(place, text)}
    />
  );
}
