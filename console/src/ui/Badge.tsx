import type { ReactElement, ReactNode } from "react";

export type Tone = "good" | "warning" | "error" | "accent" | "neutral";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactElement {
  return <span className={`badge ${tone}`}>{children}</span>;
}
