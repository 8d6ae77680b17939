import { Plus } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { builderStore } from "./actions";

interface Props {
  id: string;
  label: string;
  /** One at the end of a list always shows, and the one at the end of the pipeline has words too. */
  look: "between" | "last" | "end";
  onAdd: (id: string) => void;
}

export const SlotButton = memo(function SlotButton({ id, label, look, onAdd }: Props): ReactNode {
  const isTarget = useStore(builderStore, (state) => state.dropSlot === id);
  if (useReadOnly()) return null;
  return (
    <button
      type="button"
      className={`slot nopan ${look} ${isTarget ? "target" : ""}`}
      aria-label={label}
      title={label}
      onClick={() => onAdd(id)}
    >
      <Plus />
      {look === "end" && "Add a step"}
    </button>
  );
});
