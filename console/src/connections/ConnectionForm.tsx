import { PlugZap, Trash } from "lucide-react";
import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { Editable } from "../forms/Editable";
import { FieldList, settingsOf } from "../forms/FieldList";
import { child } from "../model/data";
import { all, remove } from "../model/edits";
import { sectionFields } from "../model/flow";
import { entryPlace } from "../model/place";
import { ownerOf, problemsUnder } from "../model/problems";
import { edit, useDraft, useFileData, useSpecs } from "../state/draft";
import { Button } from "../ui/Button";
import { FaultNotice, Notice } from "../ui/Notice";
import { Tabs } from "../ui/Tabs";
import { useAction } from "../ui/useAction";
import { TrustPolicy } from "./TrustPolicy";

const keyFields = ["access_key_id", "secret_access_key", "session_token"];
const methods = {
  "AWS's usual chain": ["profile"],
  "Access key": keyFields,
  "IAM role": ["role_arn", "external_id"],
};
type Method = keyof typeof methods;

const explanations: Record<Method, string> = {
  "AWS's usual chain":
    "The environment, the shared files, or the role of the container or instance, as the AWS CLI finds them.",
  "Access key":
    "Name the environment variables that hold the key. The key itself never goes into the file or the browser.",
  "IAM role": "Millrace assumes the role, using the access key if there is one, and else the usual chain.",
};

export function ConnectionForm({ name }: { name: string }): ReactElement {
  const place = entryPlace(useFileData(), ["connections", name]);
  const text = useDraft((state) => state.text);
  const problems = problemsUnder(
    useDraft((state) => state.problems),
    place.path,
  );
  const settings = settingsOf(place, sectionFields(useSpecs(), "connections"));
  const has = (field: string): boolean => child(place.value, field) !== null;
  const names = Object.keys(methods) as Method[];
  const [method, setMethod] = useState(names.findLast((each) => methods[each].some(has)) ?? "AWS's usual chain");
  const [passed, setPassed] = useState<{ text: string; summary: string }>();
  const test = useAction();

  const methodOf = (field?: string): Method | undefined => names.find((each) => methods[each].includes(field ?? ""));
  const owners = problems.map((problem) => methodOf(ownerOf(problem, place.path, settings)?.name));
  const part = (of?: Method): ReactElement => (
    <FieldList
      parent={place.path}
      settings={settings.filter((setting) => methodOf(setting.name) === of)}
      problems={problems.filter((_, index) => owners[index] === of)}
    />
  );
  // What the other tabs hold would win over this one's. A role may be assumed with a key, so it has no rivals.
  const rivals = {
    "AWS's usual chain": [...keyFields, ...methods["IAM role"]],
    "Access key": methods["IAM role"],
    "IAM role": [],
  }[method].filter(has);
  const dropRivals = (): void => edit(all(...rivals.map((field) => remove([...place.path, field]))));
  const runTest = async (): Promise<void> => {
    setPassed(undefined);
    setPassed({ text, ...(await call("POST /api/connections/test", { text, name })) });
  };

  return (
    <section className="card" aria-label={`Connection ${name}`}>
      <Editable className="card-head">
        <h2 className="grow">{name}</h2>
        <Button icon={Trash} tone="quiet" onClick={() => edit(remove(place.path))}>
          Remove
        </Button>
        <Button icon={PlugZap} busy={test.busy} onClick={() => test.run(runTest)}>
          Test
        </Button>
      </Editable>
      <div className="card-notices">
        <FaultNotice fault={test.fault} />
        {passed?.text === text && (
          <Notice tone="good" title="It works.">
            {passed.summary}
          </Notice>
        )}
      </div>
      <div className="side-by-side card-body">
        <div className="stack">
          <Tabs
            label="Credentials"
            names={names}
            chosen={method}
            flagged={owners.filter((each) => !!each)}
            onChoose={setMethod}
          />
          <Editable className="stack">
            <p className="muted">{explanations[method]}</p>
            {rivals.length > 0 && (
              <Notice tone="info" actions={<Button onClick={dropRivals}>Use only this</Button>}>
                The connection also sets {rivals.join(", ")}.
              </Notice>
            )}
            {part(method)}
            {method === "IAM role" && <TrustPolicy name={name} connection={place} />}
          </Editable>
        </div>
        <Editable className="stack">{part(undefined)}</Editable>
      </div>
    </section>
  );
}
