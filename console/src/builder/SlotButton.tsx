import { Plus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { builderStore } from "./actions";

interface Props {
  id: string;
  label: string;
  isLast: boolean;
  onAdd: (id: string) => void;
}

export const SlotButton = memo(function SlotButton({ id, label, isLast, onAdd }: Props): ReactNode {
  const isTarget = useStore(builderStore, (state) => state.dropSlot === id);
  if (useReadOnly()) return null;
  return (
    <button
      type="button"
      className={`slot nopan ${isLast ? "last" : ""} ${isTarget ? "target" : ""}`}
      aria-label={label}
      title={label}
      onClick={() => onAdd(id)}
    >
      <Plus />
    </button>
  );
});
