import { structuredPatch } from "diff";
import { type ReactElement, useMemo } from "react";

const kinds: Record<string, string> = { "+": "added", "-": "removed" };

export function Diff({ before, after }: { before: string; after: string }): ReactElement {
  const { hunks } = useMemo(() => structuredPatch("", "", before, after, "", "", { context: 3 }), [before, after]);
  return (
    <div className="diff" role="group" aria-label="Changes" tabIndex={0}>
      {hunks.map(({ newStart, lines }) => {
        let number = newStart;
        const shown = lines.filter((line) => !line.startsWith("\\"));
        return (
          <div key={newStart} className="hunk">
            {shown.map((line, index) => (
              <div key={index} className={kinds[line.charAt(0)]}>
                <span aria-hidden>{line.startsWith("-") ? "" : number++}</span>
                {line.charAt(0)} {line.slice(1)}
              </div>
            ))}
          </div>
        );
      })}
    </div>
  );
}
