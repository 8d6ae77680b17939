import { type ReactElement, type ReactNode, useId } from "react";
import { Prose } from "./Prose";

/** Ties a control to its label and its help. */
export interface Labelling {
  id?: string;
  "aria-label": string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
}

interface Props {
  label: string;
  /** Beside the label: a range, or where a value is inherited from. */
  note?: string;
  help?: string;
  error?: string;
  /** For more than one error. */
  messages?: ReactNode;
  invalid?: boolean;
  children: (labelling: Labelling) => ReactNode;
}

export function Labelled({ label, note, help, error, messages, invalid = !!error, children }: Props): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <div className="field-head">
        <label htmlFor={id}>{label}</label>
        {note && <span className="note">{note}</span>}
      </div>
      {children({ id, "aria-label": label, "aria-describedby": `${id}-help`, "aria-invalid": invalid })}
      <div id={`${id}-help`} className="field-foot">
        {messages}
        {error && <p className="problem error">{error}</p>}
        {help && (
          <p className="help">
            <Prose text={help} />
          </p>
        )}
      </div>
    </div>
  );
}

interface TextFieldProps extends Omit<Props, "children"> {
  value: string;
  placeholder?: string;
  onChange: (value: string) => void;
}

export function TextField({ value, placeholder, onChange, ...labelled }: TextFieldProps): ReactElement {
  return (
    <Labelled {...labelled}>
      {(labelling) => (
        <input
          {...labelling}
          value={value}
          placeholder={placeholder}
          spellCheck={false}
          autoComplete="off"
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Labelled>
  );
}

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ label, checked, onChange }: SwitchProps): ReactElement {
  return (
    <label className="row">
      <input type="checkbox" role="switch" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}
