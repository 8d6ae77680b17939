import { type ComponentProps, useEffect, useId, useState } from "react";

interface Listbox {
  input: ComponentProps<"input">;
  list: ComponentProps<"div">;
  option: (index: number) => ComponentProps<"div">;
  /** Call it when the options change. */
  reset: () => void;
}

/** The keys and roles of a text box that steers a list of options. */
export function useListbox(count: number, choose: (index: number) => void): Listbox {
  const id = useId();
  const [active, setActive] = useState(0);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);
  return {
    input: {
      role: "combobox",
      autoComplete: "off",
      spellCheck: false,
      "aria-expanded": count > 0,
      "aria-controls": id,
      "aria-activedescendant": count > 0 ? `${id}-${active}` : undefined,
      onKeyDown(event): void {
        const by = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
        if (by === undefined || count === 0) return;
        event.preventDefault();
        if (by === 0) choose(Math.min(active, count - 1));
        else setActive((active + by + count) % count);
      },
    },
    list: { id, role: "listbox", tabIndex: -1, onMouseDown: (event) => event.preventDefault() },
    option: (index) => ({
      id: `${id}-${index}`,
      role: "option",
      "aria-selected": index === active,
      onMouseMove: () => setActive(index),
      onClick: () => choose(index),
    }),
    reset: () => setActive(0),
  };
}
