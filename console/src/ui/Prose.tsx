import type { ReactElement } from "react";

/** The engine's help and errors put names in backticks. */
export function Prose({ text }: { text: string }): ReactElement {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}

/** A URL or a file's name at the start keeps its case. */
export function sentence(text: string): string {
  return (
    text.replace(/^[a-z](?=[a-z']*[,:]?(?: |$))/, (letter) => letter.toUpperCase()) +
    (/[.?!]$|^$/.test(text) ? "" : ".")
  );
}
