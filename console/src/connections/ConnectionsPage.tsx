import { KeyRound, Plus } from "lucide-react";
import { type ReactElement, useState } from "react";
import { child, dataAt, keysOf, textOf } from "../model/data";
import { set } from "../model/edits";
import { edit, useFileData } from "../state/draft";
import { go, link } from "../state/route";
import { useReadOnly } from "../state/session";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { NameDialog } from "../ui/NameDialog";
import { PageHeader } from "../ui/PageHeader";
import { ConnectionForm } from "./ConnectionForm";

export default function ConnectionsPage({ chosen }: { chosen?: string }): ReactElement {
  const file = useFileData();
  const names = keysOf(child(file, "connections"));
  const current = names.find((name) => name === chosen) ?? names[0];
  const [adding, setAdding] = useState(false);
  const onName = (name: string): void => {
    edit(set(["connections", name], {}));
    go(link("connections", name));
  };
  const add = !useReadOnly() && (
    <Button icon={Plus} tone={current ? undefined : "primary"} onClick={() => setAdding(true)}>
      New connection
    </Button>
  );
  return (
    <>
      <PageHeader title="Connections" detail={<span className="muted">Ways to reach Amazon SQS</span>}>
        {current && add}
      </PageHeader>
      {current ? (
        <div className="page connections">
          <nav className="choices" aria-label="Connections">
            {names.map((name) => (
              <a key={name} href={link("connections", name)} aria-current={name === current}>
                <span className="grow clip">{name}</span>
                <span className="note">{textOf(dataAt(file, ["connections", name, "region"]))}</span>
              </a>
            ))}
          </nav>
          <ConnectionForm key={current} name={current} />
        </div>
      ) : (
        <Empty icon={KeyRound} title="No connections" action={add}>
          Every queue lives on the embedded broker, so you need no AWS account. Add a connection to use Amazon SQS.
        </Empty>
      )}
      {adding && (
        <NameDialog
          title="New connection"
          action="Create"
          help="One named `default` takes every queue that names no other, so those move from the embedded broker to AWS."
          taken={names}
          onName={onName}
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}
