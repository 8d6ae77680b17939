import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useLayoutEffect, useRef } from "react";
import { IconButton } from "./Button";

interface Props {
  label: string;
  heading: ReactNode;
  /** As a dialog does, and it gives the focus back when it closes. */
  takesFocus?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function SidePanel({ label, heading, takesFocus, onClose, children }: Props): ReactElement {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!takesFocus) return undefined;
    const [panel, opener] = [element.current, document.activeElement as HTMLElement | null];
    panel?.focus();
    return (): void => void (panel?.contains(document.activeElement) && opener?.focus());
  }, [takesFocus]);
  return (
    <aside
      ref={element}
      className="side-panel"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={(event) => {
        const isInDialog = (event.target as HTMLElement).closest("dialog");
        if (event.key === "Escape" && !event.defaultPrevented && !isInDialog) onClose();
      }}
    >
      <header>
        {heading}
        <IconButton icon={X} label="Close the panel" onClick={onClose} />
      </header>
      {children}
    </aside>
  );
}
