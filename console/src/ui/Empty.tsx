import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: Props): ReactElement {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}
