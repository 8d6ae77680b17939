import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Fault } from "../api/types";
import { Prose, sentence } from "./Prose";

const icons = { info: Info, good: CircleCheck, warning: TriangleAlert, error: CircleAlert };

interface Props {
  tone: keyof typeof icons;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, actions, children }: Props): ReactElement {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" || tone === "warning" ? "alert" : "status"}>
      <Icon />
      <div className="grow">
        {title && <strong>{title} </strong>}
        {children}
        {actions && <div className="row">{actions}</div>}
      </div>
    </div>
  );
}

export function FaultText({ fault }: { fault: Fault }): ReactElement {
  return <Prose text={`${sentence(fault.message)} ${fault.solution}`} />;
}

export function FaultNotice({ fault }: { fault?: Fault }): ReactNode {
  return (
    fault && (
      <Notice tone="error" title={`${fault.type}.`}>
        <FaultText fault={fault} />
      </Notice>
    )
  );
}
