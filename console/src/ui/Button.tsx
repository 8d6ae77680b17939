import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  icon?: LucideIcon;
  tone?: "primary" | "danger" | "quiet";
  busy?: boolean;
}

export function Button({ icon, tone, busy, children, onClick, className = "", ...rest }: ButtonProps): ReactElement {
  const Icon = busy ? LoaderCircle : icon;
  return (
    // A busy button is not disabled, since that would take the keyboard's focus from it.
    <button
      type="button"
      className={`button ${tone ?? ""} ${className}`}
      aria-busy={busy}
      onClick={busy ? (event): void => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon className={busy ? "spin" : undefined} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string }): ReactElement {
  return <Button tone="quiet" className="icon-only" aria-label={label} title={label} {...rest} />;
}
