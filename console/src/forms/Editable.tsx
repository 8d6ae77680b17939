import type { ReactElement, ReactNode } from "react";
import { useReadOnly } from "../state/session";

/** Its controls are disabled in read-only mode. */
export function Editable({ className, children }: { className: string; children: ReactNode }): ReactElement {
  return (
    <fieldset className={className} disabled={useReadOnly()}>
      {children}
    </fieldset>
  );
}
