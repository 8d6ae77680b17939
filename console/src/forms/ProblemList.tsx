import type { ReactNode } from "react";
import type { Problem } from "../api/types";
import { Prose, sentence } from "../ui/Prose";

export function ProblemList({ problems }: { problems: Problem[] }): ReactNode {
  return problems.map(({ severity, text }, index) => (
    <p key={index} className={`problem ${severity}`}>
      <Prose text={sentence(text)} />
    </p>
  ));
}
