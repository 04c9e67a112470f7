import { useCallback, useRef, useState } from "react";
import { api, type Chat, type Shelf } from "@/shared/api";
import { shelfOf } from "@/shared/chats";
import { shelves } from "./shelves";

/** Chats of one list that were deleted, or moved to another, in one step. */
export interface Change {
  id: number;
  action: "move" | "delete";
  from: Shelf;
  chats: Chat[];
}

/** Acts on every chat, and returns those for which it worked. */
async function forEach(chats: Chat[], act: (id: string) => Promise<void>, onError: (cause: unknown) => void) {
  const outcomes = await Promise.allSettled(chats.map(({ id }) => act(id)));
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  const cause = failures[0]?.reason;
  if (cause)
    onError(
      chats.length > 1 ? `${failures.length} of ${chats.length} chats did not change: ${cause}` : cause,
    );
  return chats.filter((_, index) => outcomes[index]?.status === "fulfilled");
}

/** Deletes and moves chats, and undoes that, the latest step first. Both arguments must be stable. */
export function useChanges(onOpen: (id: string) => void, onError: (cause: unknown) => void) {
  const [changes, setChanges] = useState<Change[]>([]);
  const lastId = useRef(0);
  const last = changes.at(-1);

  const make = useCallback(
    async (asked: Chat[], action: Change["action"]) => {
      const from = shelfOf(asked[0]);
      const move = (id: string) => api.ShelveChat(id, shelves[from].move.to);
      const chats = await forEach(asked, action === "delete" ? api.DeleteChat : move, onError);
      const change = { id: ++lastId.current, action, from, chats };
      if (chats.length > 0) setChanges((old) => [...old, change]);
    },
    [onError],
  );

  async function undoLast() {
    if (!last) return;
    setChanges(changes.slice(0, -1));
    const moveBack = (id: string) => api.ShelveChat(id, last.from);
    const [first] = await forEach(last.chats, last.action === "delete" ? api.RestoreChat : moveBack, onError);
    if (first) onOpen(first.id);
  }

  function restore({ id }: Chat) {
    const without = (change: Change) => ({ ...change, chats: change.chats.filter((chat) => chat.id !== id) });
    setChanges(changes.map(without).filter(({ chats }) => chats.length > 0));
    api.RestoreChat(id).then(() => onOpen(id), onError);
  }

  return { last, make, undoLast, restore, forget: () => setChanges([]) };
}
