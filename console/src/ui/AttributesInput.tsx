import { Plus, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Button, IconButton } from "./Button";

interface Props {
  initial: Record<string, string>;
  onChange: (attributes: Record<string, string>) => void;
}

type Pair = [name: string, value: string];

/** A message's attributes. A row with no name yet is left out. */
export function AttributesInput({ initial, onChange }: Props): ReactElement {
  const [pairs, setPairs] = useState<Pair[]>(Object.entries(initial));
  const change = (next: Pair[]): void => {
    setPairs(next);
    onChange(Object.fromEntries(next.filter(([name]) => name.trim()).map(([name, value]) => [name.trim(), value])));
  };
  return (
    <div className="stack tight">
      {pairs.map(([name, value], index) => (
        <div className="pair" key={index}>
          <input
            aria-label={`Attribute ${index + 1} name`}
            placeholder="name"
            value={name}
            onChange={(event) => change(pairs.with(index, [event.target.value, value]))}
          />
          <input
            aria-label={`Attribute ${index + 1} value`}
            placeholder="value"
            value={value}
            onChange={(event) => change(pairs.with(index, [name, event.target.value]))}
          />
          <IconButton
            icon={X}
            label={`Remove attribute ${index + 1}`}
            onClick={() => change(pairs.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button icon={Plus} tone="quiet" className="add" onClick={() => change([...pairs, ["", ""]])}>
        Add an attribute
      </Button>
    </div>
  );
}
