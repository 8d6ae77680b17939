import { type ReactElement, useState } from "react";
import { FormDialog } from "./Dialog";
import { TextField } from "./Labelled";

interface Props {
  title: string;
  action: string;
  help: string;
  initial?: string;
  taken: string[];
  onName: (name: string) => void;
  onClose: () => void;
}

export function NameDialog({ help, initial = "", taken, onName, ...dialog }: Props): ReactElement {
  const [typed, setTyped] = useState(initial);
  const name = typed.trim();
  const error = taken.includes(name) ? "That name is taken." : undefined;
  return (
    <FormDialog {...dialog} disabled={!name || !!error} onSubmit={() => onName(name)}>
      <TextField label="Name" help={help} error={error} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
