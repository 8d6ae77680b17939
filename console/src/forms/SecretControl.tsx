import { EyeOff } from "lucide-react";
import type { ReactElement } from "react";
import { textOf } from "../model/data";
import { referenceTo, variableIn } from "../model/variables";
import { Button } from "../ui/Button";
import { type ControlProps, typeInto } from "./controlProps";

/** Takes the name of an environment variable, never the secret itself. */
export function SecretControl({ place, labelling }: ControlProps): ReactElement {
  const value = textOf(place.value);
  const variable = variableIn(value);
  if (value && variable === undefined) {
    return (
      <div className="secret literal">
        <EyeOff />
        <span className="grow">Written in the file, and hidden here</span>
        <Button tone="quiet" onClick={() => typeInto(place, "")}>
          Use a variable
        </Button>
      </div>
    );
  }
  const onChange = (typed: string): void => {
    const name = typed.replace(/\W/g, "");
    typeInto(place, name && referenceTo(name));
  };
  return (
    <div className="secret mono">
      {"${"}
      <input
        {...labelling}
        value={variable ?? ""}
        placeholder="VARIABLE_NAME"
        spellCheck={false}
        autoComplete="off"
        onChange={(event) => onChange(event.target.value)}
      />
      {"}"}
    </div>
  );
}
