import type { ReactElement } from "react";
import type { Labelling } from "./Labelled";

interface Props extends Labelling {
  value: string;
  options: (string | [value: string, label: string])[];
  onChange: (value: string) => void;
}

export function Select({ value, options, onChange, ...labelling }: Props): ReactElement {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  // The file may hold what is not on offer.
  if (!pairs.some(([each]) => each === value)) pairs.push([value, value]);
  return (
    <select {...labelling} value={value} onChange={(event) => onChange(event.target.value)}>
      {pairs.map(([each, label]) => (
        <option key={each} value={each}>
          {label}
        </option>
      ))}
    </select>
  );
}
