import { CircleAlert, CircleCheck } from "lucide-react";
import type { ReactElement } from "react";
import { useStore } from "../state/store";
import { toastStore } from "../state/toasts";
import { Prose } from "../ui/Prose";

export function Toasts(): ReactElement {
  const toasts = useStore(toastStore, (state) => state.toasts);
  return (
    <div className="toasts" role="log" aria-label="Notifications">
      {toasts.map(({ id, text, failed }) => (
        <div key={id}>
          {failed ? <CircleAlert className="error" /> : <CircleCheck className="good" />}
          <span>
            <Prose text={text} />
          </span>
        </div>
      ))}
    </div>
  );
}
