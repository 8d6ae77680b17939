import { Dices } from "lucide-react";
import { type ReactElement, useState } from "react";
import { child, textOf } from "../model/data";
import { set } from "../model/edits";
import type { Place } from "../model/place";
import { referenceTo, variableIn } from "../model/variables";
import { edit } from "../state/draft";
import { Store, useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Copyable, CopyButton } from "../ui/CopyButton";
import { JsonView } from "../ui/JsonView";
import { TextField } from "../ui/Labelled";
import { Notice } from "../ui/Notice";

function newExternalId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `millrace-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

function trustPolicy(principal: string, externalId: string): string {
  const condition = externalId ? { Condition: { StringEquals: { "sts:ExternalId": externalId } } } : {};
  const statement = { Effect: "Allow", Principal: { AWS: principal }, Action: "sts:AssumeRole", ...condition };
  return JSON.stringify({ Version: "2012-10-17", Statement: [statement] }, null, 2);
}

/** External IDs that were made in this tab, by the reference that stands for each. They are kept nowhere else. */
const generatedStore = new Store({ ids: new Map<string, string>() });

export function TrustPolicy({ name, connection }: { name: string; connection: Place }): ReactElement {
  const [principal, setPrincipal] = useState("");
  const [, partition = "aws", account = "ACCOUNT"] =
    /^arn:([\w-]+):iam::(\d+):/.exec(textOf(child(connection.value, "role_arn"))) ?? [];
  const ownAccount = `arn:${partition}:iam::${account}:root`;
  const written = textOf(child(connection.value, "external_id"));
  const variable = variableIn(written) || `${name}_EXTERNAL_ID`.toUpperCase().replace(/\W|^(?=\d)/g, "_");
  const generated = useStore(generatedStore, ({ ids }) => ids.get(written));
  const isUnknown = !generated && /^\$\{|^hidden-secret-/.test(written);
  const policy = trustPolicy(principal.trim() || ownAccount, isUnknown ? "YOUR-EXTERNAL-ID" : (generated ?? written));
  const generate = (): void => {
    const reference = referenceTo(variable);
    generatedStore.update({ ids: new Map(generatedStore.state.ids).set(reference, newExternalId()) });
    edit(set([...connection.path, "external_id"], reference));
  };
  return (
    <>
      {generated ? (
        <Notice tone="info" title="The ID is shown only in this tab.">
          Copy the policy below, and set this variable where Millrace runs. Then save the draft and restart Millrace.
          <Copyable text={`${variable}=${generated}`} what="variable" />
        </Notice>
      ) : (
        <Button icon={Dices} className="add" onClick={generate}>
          Generate an external ID
        </Button>
      )}
      <TextField
        label="Who assumes the role"
        help="The ARN of the user, role or account that Millrace runs as. It goes only into the policy below."
        placeholder={ownAccount}
        value={principal}
        onChange={setPrincipal}
      />
      <div className="stack tight">
        <div className="row">
          <h3 className="grow">Trust policy</h3>
          <CopyButton text={policy} what="trust policy" />
        </div>
        <JsonView label="Trust policy" text={policy} />
        <p className="help">
          Paste it into the role's trust relationships in IAM.{" "}
          {isUnknown && "The console cannot see the external ID, so fill that in."}
        </p>
      </div>
    </>
  );
}
