import { Fragment, type ReactElement, useState } from "react";
import type { NodeSpec } from "../api/types";
import { NodeIcon } from "../graph/NodeIcon";
import { titleOf } from "../model/describe";
import { Dialog } from "../ui/Dialog";
import { Prose } from "../ui/Prose";
import { SearchBox } from "../ui/SearchBox";
import { useListbox } from "../ui/useListbox";

interface Props {
  title: string;
  specs: NodeSpec[];
  onChoose: (spec: NodeSpec) => void;
  onClose: () => void;
}

/** What other tools call a node. */
const otherNames: Record<string, string> = {
  http: "api webhook rest request",
  function: "code script",
  switch: "if branch",
  for_each: "loop",
  schedule: "cron timer",
};

function search(specs: NodeSpec[], query: string): NodeSpec[] {
  const words = query.toLowerCase().split(/[\s_]+/);
  const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const named = specs.filter((spec) => holds(`${spec.name} ${otherNames[spec.name] ?? ""}`));
  named.sort((one, other) => one.name.length - other.name.length);
  return [...new Set([...named, ...specs.filter((spec) => holds(`${spec.name} ${spec.category} ${spec.summary}`))])];
}

export function Palette({ title, specs, onChoose, onClose }: Props): ReactElement {
  const [query, setQuery] = useState("");
  const categories = [...new Set(specs.map((spec) => spec.category))];
  const shown = query.trim() ? search(specs, query) : categories.flatMap((c) => specs.filter((s) => s.category === c));
  const listbox = useListbox(shown.length, (index) => {
    onClose();
    if (shown[index]) onChoose(shown[index]);
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="palette">
        <SearchBox
          {...listbox.input}
          label="Search nodes"
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            listbox.reset();
          }}
        />
        <div {...listbox.list} aria-label="Nodes">
          {shown.map((spec, index) => (
            <Fragment key={spec.name}>
              {!query.trim() && spec.category !== shown[index - 1]?.category && <h3>{spec.category}</h3>}
              <div {...listbox.option(index)} aria-label={titleOf(spec.name)}>
                <NodeIcon spec={spec} />
                <span className="node-text">
                  <strong>{titleOf(spec.name)}</strong>
                  <span className="note">
                    <Prose text={spec.summary} />
                  </span>
                </span>
              </div>
            </Fragment>
          ))}
          {shown.length === 0 && <p className="muted">No node matches. A function can run any JavaScript.</p>}
        </div>
      </div>
    </Dialog>
  );
}
