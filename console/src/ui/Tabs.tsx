import type { KeyboardEvent, ReactElement } from "react";

interface Props<Name extends string> {
  label: string;
  names: readonly Name[];
  chosen: Name;
  /** Those that hold a problem. */
  flagged?: Name[];
  onChoose: (name: Name) => void;
}

export function Tabs<Name extends string>({ label, names, chosen, flagged, onChoose }: Props<Name>): ReactElement {
  const step = (event: KeyboardEvent): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const index = (names.indexOf(chosen) + by + names.length) % names.length;
    onChoose(names[index] ?? chosen);
    (event.currentTarget.children[index] as HTMLElement).focus();
  };
  return (
    <div className="tabs" role="tablist" aria-label={label} onKeyDown={step}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name}
          {flagged?.includes(name) && <span className="dot error" title="Has a problem" />}
        </button>
      ))}
    </div>
  );
}
