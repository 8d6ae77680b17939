import type { ReactElement } from "react";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

export function ReceiveWarning({ onAgree }: { onAgree: () => void }): ReactElement {
  return (
    <Notice
      tone="warning"
      title="On AWS, looking at a message receives it."
      actions={<Button onClick={onAgree}>Peek anyway</Button>}
    >
      Millrace takes a sample and hands it straight back, but each receive count rises by one, which brings a message
      nearer to its dead-letter queue.
    </Notice>
  );
}
