import { X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./Button";

interface Props {
  label: string;
  heading: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

export function SidePanel({ label, heading, onClose, children }: Props): ReactElement {
  return (
    <aside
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
