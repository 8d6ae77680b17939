import { Fragment, type ReactElement, type ReactNode } from "react";

/** Names and values. Those with no value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }): ReactElement {
  const known = facts.filter(([, value]) => value !== undefined);
  return (
    <dl className="facts">
      {known.map(([name, value], index) => (
        <Fragment key={index}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
