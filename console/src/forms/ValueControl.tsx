import { Braces } from "lucide-react";
import { type ReactElement, useState } from "react";
import { CodeEditor } from "../editor/CodeEditor";
import { idOf, textOf } from "../model/data";
import { parse, yamlAt } from "../model/document";
import { write } from "../model/place";
import { draftStore, edit } from "../state/draft";
import { IconButton } from "../ui/Button";
import { type ControlProps, typeInto } from "./controlProps";

function YamlControl({ place, labelling }: ControlProps): ReactElement {
  // What is typed stays as typed, even while it is not YAML yet, until the value changes some other way.
  const [typed, setTyped] = useState<{ text: string; meaning: string; error?: string }>();
  const current = typed?.meaning === JSON.stringify(place.value) ? typed : undefined;
  const onChange = (text: string): void => {
    const { document, data, error } = parse(text);
    setTyped({ text, error, meaning: JSON.stringify(error ? place.value : data) });
    if (!error) edit(data === null ? place.clear : write(place, document.contents), idOf(place.path));
  };
  const text = current?.text ?? yamlAt(draftStore.state.parsed, place.path);
  return (
    <div className="grow">
      <CodeEditor {...labelling} language="yaml" value={text} placeholder="name: value" onChange={onChange} />
      {current?.error && <p className="problem error">{current.error}</p>}
    </div>
  );
}

/** One line of text, or else any YAML. */
export function ValueControl(props: ControlProps): ReactElement {
  const { type, place, fallback, labelling } = props;
  const [wantsYaml, setWantsYaml] = useState(false);
  const isStructure = place.value !== null && typeof place.value !== "string";
  if (isStructure && !wantsYaml) setWantsYaml(true);
  const isExpression = type.kind === "expression";
  return (
    <div className="row top">
      {wantsYaml ? (
        <YamlControl {...props} />
      ) : (
        <CodeEditor
          {...labelling}
          language={isExpression ? "expression" : "template"}
          value={textOf(place.value)}
          placeholder={fallback}
          onChange={(text) => typeInto(place, text)}
        />
      )}
      {!isExpression && (
        <IconButton
          icon={Braces}
          label={`Write ${labelling["aria-label"]} as YAML`}
          aria-pressed={wantsYaml}
          disabled={isStructure}
          onClick={() => setWantsYaml(!wantsYaml)}
        />
      )}
    </div>
  );
}
