import { type ReactElement, useCallback, useState } from "react";
import { call } from "../api/client";
import { plural } from "../model/format";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FaultNotice, FaultText, Notice } from "../ui/Notice";
import { Prose, sentence } from "../ui/Prose";
import { useAction, useLoaded } from "../ui/useAction";

const tones = { create: "good", update: "warning", refuse: "error" } as const;

/** A deploy never touches AWS's queues. That is done here, after the plan has been seen. */
export function QueuePlan({ text }: { text: string }): ReactElement {
  const { value: plan, fault } = useLoaded(useCallback(() => call("POST /api/plan", { text }), [text]));
  const [applied, setApplied] = useState<number>();
  const applying = useAction();
  if (fault) {
    return (
      <Notice tone="warning" title="The queues could not be compared with AWS.">
        <FaultText fault={fault} />
      </Notice>
    );
  }
  if (!plan) return <Notice tone="info">Comparing the queues with AWS…</Notice>;
  if (applied !== undefined) return <Notice tone="good">Applied {plural(applied, "change")} on AWS.</Notice>;
  const notes = plan.notes?.map((note) => (
    <p key={note} className="help">
      <Prose text={sentence(note)} />
    </p>
  ));
  if (plan.changes.length === 0) return <Notice tone="good">The queues need no change on AWS.{notes}</Notice>;
  const apply = async (): Promise<void> => setApplied((await call("POST /api/apply", { text })).changes.length);
  const isRefused = plan.changes.some(({ action }) => action === "refuse");
  return (
    <section className="group stack tight" aria-label="Plan">
      <div className="row">
        <strong className="grow">The queues on AWS differ from the file. Apply this plan before you deploy.</strong>
        <Button busy={applying.busy} disabled={isRefused} onClick={() => applying.run(apply)}>
          Apply on AWS
        </Button>
      </div>
      {plan.changes.map(({ connection, queue, action, details, warning }) => (
        <div key={`${connection}/${queue}`}>
          <Badge tone={tones[action]}>{action}</Badge> <strong>{queue}</strong>{" "}
          <span className="note">on {connection}</span>
          <p className="help">
            <Prose text={details.join(" · ")} />
          </p>
          {warning && <p className="problem warning">{warning}</p>}
        </div>
      ))}
      {notes}
      <FaultNotice fault={applying.fault} />
    </section>
  );
}
