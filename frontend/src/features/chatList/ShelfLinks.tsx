import { Hand } from "lucide-react";
import type { Shelf } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { shelves } from "./shelves";

/** The ways to the archive and to one-off runs, while either has a chat. A second press leads back. */
export function ShelfLinks({ shown, onShow }: { shown: Shelf; onShow: (shelf: Shelf) => void }) {
  const chats = useChats((state) => state.chats);
  const waiting = useChats((state) => state.waiting);
  const links = (["archive", "runs"] as const)
    .map((shelf) => ({ shelf, members: chats?.filter((chat) => chat.shelf === shelf) ?? [] }))
    .filter(({ shelf, members }) => members.length > 0 || shelf === shown);
  if (links.length === 0) return null;
  return (
    <div className="flex shrink-0 flex-wrap px-2 py-1">
      {links.map(({ shelf, members }) => (
        <button
          key={shelf}
          type="button"
          data-testid={`shelf-${shelf}`}
          aria-pressed={shelf === shown}
          className="flex h-6 items-center gap-1 rounded-md px-2 text-xs text-soft hover:text-ink aria-pressed:bg-fill aria-pressed:text-ink"
          onClick={(event) => event.detail < 2 && onShow(shelf === shown ? "" : shelf)}
        >
          {shelves[shelf].name} ({members.length.toLocaleString()})
          {waiting.some(({ chatId }) => members.some(({ id }) => id === chatId)) && (
            <Hand role="img" aria-label="Waiting for your approval" className="size-3 text-warning" />
          )}
        </button>
      ))}
    </div>
  );
}
