import { type ReactElement, type ReactNode, useEffect } from "react";

interface Props {
  title: string;
  /** Before the title, and right after it. */
  before?: ReactNode;
  detail?: ReactNode;
  /** Its buttons. */
  children?: ReactNode;
}

export function PageHeader({ title, before, detail, children }: Props): ReactElement {
  useEffect(() => void (document.title = `${title} · Millrace`), [title]);
  return (
    <header className="page-header">
      {before}
      <h1>{title}</h1>
      {detail}
      <span className="grow" />
      {children}
    </header>
  );
}
