import { Trash2, X } from "lucide-react";
import type { Shelf } from "@/shared/api";
import { IconButton } from "@/shared/ui";
import { shelves } from "./shelves";
import type { Change } from "./useChanges";

interface SelectionBarProps {
  amount: number;
  shelf: Shelf;
  onChange: (action: Change["action"]) => void;
  onClear: () => void;
}

/** Says how many chats are selected, and acts on them. */
export function SelectionBar({ amount, shelf, onChange, onClear }: SelectionBarProps) {
  const { label, Icon } = shelves[shelf].move;
  return (
    <div
      data-testid="selection"
      data-selection
      className="mx-2 mb-1 flex shrink-0 items-center rounded-lg border border-line bg-surface p-0.5 pl-2 shadow-card"
    >
      <p role="status" className="min-w-0 flex-1 truncate text-xs font-medium tabular-nums">
        {amount.toLocaleString()} selected
      </p>
      <IconButton label={label} data-testid="selection-move" onClick={() => onChange("move")}>
        <Icon className="size-3.5" />
      </IconButton>
      <IconButton label="Delete" data-testid="selection-delete" onClick={() => onChange("delete")}>
        <Trash2 className="size-3.5" />
      </IconButton>
      <IconButton label="Clear the selection" onClick={onClear}>
        <X className="size-3.5" />
      </IconButton>
    </div>
  );
}
