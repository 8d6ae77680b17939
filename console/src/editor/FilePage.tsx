import { CircleCheck } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useDraft } from "../state/draft";
import { CopyButton } from "../ui/CopyButton";
import { PageHeader } from "../ui/PageHeader";
import { Prose } from "../ui/Prose";
import { FileEditor } from "./FileEditor";

export default function FilePage(): ReactElement {
  const text = useDraft((state) => state.text);
  const problems = useDraft((state) => state.problems);
  const [reveal, setReveal] = useState<{ offset: number }>();
  return (
    <>
      <PageHeader
        title="YAML"
        detail={<span className="muted">The one source of truth. Every view edits this text.</span>}
      >
        <CopyButton text={text} what="file" />
      </PageHeader>
      <FileEditor reveal={reveal} />
      <section className="problem-list" aria-label="Problems">
        {problems.length === 0 && (
          <p className="row muted">
            <CircleCheck /> No problems
          </p>
        )}
        {problems.map(({ line, column, offset, severity, text: message }, index) => (
          <button key={index} type="button" onClick={() => setReveal({ offset })}>
            <span className={`dot ${severity}`} title={severity} />
            <span className="mono muted">
              {line}:{column}
            </span>
            <span>
              <Prose text={message} />
            </span>
          </button>
        ))}
      </section>
    </>
  );
}
