import type { ReactElement } from "react";

/** The engine's help and errors put names in backticks. */
export function Prose({ text }: { text: string }): ReactElement {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$|^$/.test(text) ? "" : ".");
}
