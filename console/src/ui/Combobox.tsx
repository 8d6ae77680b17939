import { ChevronsUpDown } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Labelling } from "./Labelled";
import { useListbox } from "./useListbox";

export interface Choice {
  label: string;
  detail?: string;
  /** In place of taking the label as the value. */
  run?: () => void;
}

interface Props extends Labelling {
  value: string;
  placeholder?: string;
  choices: Choice[];
  /** Shown last, whatever is typed. */
  extra?: Choice;
  onChange: (value: string) => void;
}

const maxShown = 50;

/** A picker that also takes any text. */
export function Combobox({ value, choices, extra, onChange, ...input }: Props): ReactElement {
  const [mode, setMode] = useState<"closed" | "all" | "typing">("closed");
  const matches = choices.filter(({ label }) => mode === "all" || label.toLowerCase().includes(value.toLowerCase()));
  matches.sort((one, other) => Number(other.label === value) - Number(one.label === value));
  const shown = mode === "closed" ? [] : [...matches.slice(0, maxShown), ...(extra ? [extra] : [])];
  const listbox = useListbox(shown.length, (index) => {
    const choice = shown[index];
    if (choice?.run) choice.run();
    else if (choice) onChange(choice.label);
    setMode("closed");
  });
  return (
    <div className="combobox">
      <input
        {...input}
        {...listbox.input}
        value={value}
        onClick={() => setMode("all")}
        onBlur={() => setMode("closed")}
        onChange={(event) => {
          onChange(event.target.value);
          setMode("typing");
          listbox.reset();
        }}
        onKeyDown={(event) => {
          if (event.key === "Escape" && shown.length > 0) {
            event.preventDefault();
            setMode("closed");
          } else if (event.key === "ArrowDown" && mode === "closed") setMode("all");
          else listbox.input.onKeyDown?.(event);
        }}
      />
      <ChevronsUpDown />
      {shown.length > 0 && (
        <div className="options" {...listbox.list}>
          {shown.map(({ label, detail }, index) => (
            <div key={label} {...listbox.option(index)}>
              <span className="grow clip">{label}</span>
              <span className="note">{detail}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
