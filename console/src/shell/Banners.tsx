import type { ReactElement } from "react";
import { useDraft } from "../state/draft";
import { liveStore } from "../state/live";
import { link } from "../state/route";
import { sessionStore } from "../state/session";
import { useStore } from "../state/store";
import { FaultText, Notice } from "../ui/Notice";
import { Prose, sentence } from "../ui/Prose";

const maxPipelinesShown = 3;

/** What the user must know, whichever page is open. */
export function Banners(): ReactElement {
  const trouble = useStore(sessionStore, (state) => state.trouble);
  const pipelines = [...useStore(liveStore, (state) => state.pipelines).values()].map(({ status }) => status);
  const syntaxError = useDraft((state) => (state.checked === state.text ? state.parsed.error : undefined));
  const conflicts = useDraft((state) => state.base !== state.file.version && state.text !== state.file.text);
  const troubled = trouble ? [] : pipelines.filter(({ state }) => state === "outage" || state === "failing");
  return (
    <div className="banners">
      {trouble && (
        <Notice tone="error" title="What you see may be out of date.">
          <FaultText fault={trouble} /> Trying again…
        </Notice>
      )}
      {troubled.slice(0, maxPipelinesShown).map(({ name, state, trouble: cause }) =>
        state === "outage" ? (
          <Notice key={name} tone="warning" title={`An outage has paused polling in ${name}.`}>
            <Prose text={sentence(cause?.message ?? "")} /> Its messages are safe, and it resumes by itself once the
            service answers.
          </Notice>
        ) : (
          <Notice key={name} tone="error" title={`${name} gets no messages.`}>
            {cause && <FaultText fault={cause} />}
          </Notice>
        ),
      )}
      {conflicts && (
        <Notice tone="warning" title="The file changed on disk.">
          Your draft is of an older version. Deploy shows how the two differ.
        </Notice>
      )}
      {syntaxError && (
        <Notice tone="error" title="The draft is not valid YAML.">
          {syntaxError}. The forms wait until you <a href={link("yaml")}>mend it</a>.
        </Notice>
      )}
    </div>
  );
}
