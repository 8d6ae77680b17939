import { LockKeyhole } from "lucide-react";
import { type ReactElement, useState } from "react";
import { rememberToken } from "../api/client";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { FaultNotice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import { connect } from "./connect";

export function Locked(): ReactElement {
  const [token, setToken] = useState("");
  const { busy, fault, run } = useAction();
  const form = (
    <form
      className="stack unlock"
      onSubmit={(event) => {
        event.preventDefault();
        rememberToken(token);
        run(connect);
      }}
    >
      <div className="row">
        <input
          type="password"
          aria-label="Token"
          placeholder="The link, or its token"
          autoFocus
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
        <Button type="submit" tone="primary" busy={busy} disabled={!token.trim()}>
          Unlock
        </Button>
      </div>
      <FaultNotice fault={fault} />
    </form>
  );
  return (
    <Empty icon={LockKeyhole} title="The console is locked" action={form}>
      Open the link with <code>token=</code> that Millrace printed when it started, or paste it here. Each start has a
      new token, unless <code>MILLRACE_CONSOLE_TOKEN</code> is set.
    </Empty>
  );
}
