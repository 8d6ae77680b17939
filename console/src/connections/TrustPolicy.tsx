import { Dices } from "lucide-react";
import { type ReactElement, useState } from "react";
import { child, textOf } from "../model/data";
import { set } from "../model/edits";
import type { Place } from "../model/place";
import { edit } from "../state/draft";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { JsonView } from "../ui/JsonView";
import { TextField } from "../ui/Labelled";

function newExternalId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `millrace-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

function trustPolicy(principal: string, externalId: string): string {
  const condition = externalId ? { Condition: { StringEquals: { "sts:ExternalId": externalId } } } : {};
  const statement = { Effect: "Allow", Principal: { AWS: principal }, Action: "sts:AssumeRole", ...condition };
  return JSON.stringify({ Version: "2012-10-17", Statement: [statement] }, null, 2);
}

export function TrustPolicy({ connection }: { connection: Place }): ReactElement {
  const [principal, setPrincipal] = useState("");
  const [, partition = "aws", account = "ACCOUNT"] =
    /^arn:([\w-]+):iam::(\d+):/.exec(textOf(child(connection.value, "role_arn"))) ?? [];
  const ownAccount = `arn:${partition}:iam::${account}:root`;
  const written = textOf(child(connection.value, "external_id"));
  const isUnknown = /^\$\{|^hidden-secret-/.test(written);
  const policy = trustPolicy(principal.trim() || ownAccount, isUnknown ? "YOUR-EXTERNAL-ID" : written);
  return (
    <>
      <Button
        icon={Dices}
        className="add"
        onClick={() => edit(set([...connection.path, "external_id"], newExternalId()))}
      >
        Generate an external ID
      </Button>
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
          {isUnknown
            ? "The console cannot see the external ID, so fill that in."
            : written && "Do so now: once deployed, the external ID is hidden."}
        </p>
      </div>
    </>
  );
}
