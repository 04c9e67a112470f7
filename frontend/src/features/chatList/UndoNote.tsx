import { X } from "lucide-react";
import { chatTitle } from "@/shared/chats";
import { count } from "@/shared/count";
import { Button, IconButton } from "@/shared/ui";
import { shelves } from "./shelves";
import type { Change } from "./useChanges";

/** Says which chats were just deleted or moved, and undoes that. It takes the focus that a chat's row had. */
export function UndoNote({
  change,
  onUndo,
  onClose,
}: {
  change: Change;
  onUndo: () => void;
  onClose: () => void;
}) {
  const { action, chats, from } = change;
  return (
    <div
      role="status"
      data-testid="deleted-note"
      className="mx-2 mb-2 rounded-lg border border-line bg-surface p-1 shadow-card group-has-data-selection/list:hidden"
    >
      <p className="truncate px-2 pt-1 text-soft">
        {action === "delete" ? "Deleted" : shelves[from].move.done}{" "}
        <bdi className="font-medium text-ink">
          {chats.length > 1 ? count(chats.length, "chat") : chatTitle(chats[0])}
        </bdi>
      </p>
      <div className="flex justify-between">
        <Button autoFocus variant="ghost" data-testid="undo-delete" className="px-2!" onClick={onUndo}>
          <span className="text-accent">Undo</span>
        </Button>
        <IconButton label="Hide this note" onClick={onClose}>
          <X className="size-3.5" />
        </IconButton>
      </div>
    </div>
  );
}
