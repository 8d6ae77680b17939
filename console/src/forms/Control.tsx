import type { ReactElement } from "react";
import { CodeEditor } from "../editor/CodeEditor";
import { isTrue, textOf } from "../model/data";
import { Select } from "../ui/Select";
import { ListControl, MapControl } from "./Collections";
import { type ControlProps, typeInto } from "./controlProps";
import { Picker } from "./Picker";
import { StepsControl } from "./StepsControl";
import { ValueControl } from "./ValueControl";

function TextControl({ type, place, fallback, labelling }: ControlProps): ReactElement {
  const shared = { ...labelling, value: textOf(place.value), placeholder: fallback };
  const onChange = (text: string): void => typeInto(place, text);
  if (type.templated || shared.value.includes("\n")) {
    return <CodeEditor {...shared} language="template" onChange={onChange} />;
  }
  return <input {...shared} spellCheck={false} autoComplete="off" onChange={(event) => onChange(event.target.value)} />;
}

function ScriptControl({ place, labelling }: ControlProps): ReactElement {
  // The last line break makes it a `|` block in the file, and is not shown.
  const value = textOf(place.value).replace(/\n$/, "");
  const onChange = (code: string): void => typeInto(place, code && `${code}\n`);
  return <CodeEditor {...labelling} language="script" value={value} onChange={onChange} />;
}

function BooleanControl(props: ControlProps): ReactElement {
  const { place, fallback, labelling } = props;
  if (/\{/.test(textOf(place.value))) return <TextControl {...props} />;
  const onChange = (checked: boolean): void => typeInto(place, String(checked) === fallback ? "" : String(checked));
  const checked = isTrue(place.value ?? fallback);
  return (
    <input
      {...labelling}
      type="checkbox"
      role="switch"
      checked={checked}
      onChange={(e) => onChange(e.target.checked)}
    />
  );
}

function ChoiceControl({ type, place, fallback, labelling }: ControlProps): ReactElement {
  const unset: [string, string] = ["", fallback ? `Default (${fallback})` : "Not set"];
  const options = [unset, ...(type.choices ?? [])];
  return <Select {...labelling} value={textOf(place.value)} options={options} onChange={(t) => typeInto(place, t)} />;
}

/** The control that suits a field's type. */
export function Control(props: ControlProps): ReactElement {
  switch (props.type.kind) {
    case "boolean":
      return <BooleanControl {...props} />;
    case "choice":
      return <ChoiceControl {...props} />;
    case "script":
      return <ScriptControl {...props} />;
    case "value":
    case "expression":
      return <ValueControl {...props} />;
    case "queue":
    case "connection":
    case "operation":
      return <Picker {...props} />;
    case "steps":
      return <StepsControl {...props} />;
    case "list":
      // A list may also be written as one text, such as a template that gives it.
      return typeof props.place.value === "string" ? <TextControl {...props} /> : <ListControl {...props} />;
    case "map":
      return typeof props.place.value === "string" ? <TextControl {...props} /> : <MapControl {...props} />;
    default:
      return <TextControl {...props} />;
  }
}
