import { useLayoutEffect, useRef } from "react";
import type { Item } from "@/shared/api";
import { useChats } from "@/shared/chats";

/**
 * Calls `onSent` when the user's last message is a new one, even if its answer arrives in the same batch of
 * events, and at first. If the cause is a switch to another version, it calls `onSwitched` with that message.
 */
export function useOwnMessages(items: Item[], onSent: () => void, onSwitched: (itemId: number) => void) {
  const lastId = items.findLast(({ kind, fromApp }) => kind === "user" && !fromApp)?.id;
  const switched = useChats((state) => state.switched);
  const seen = useRef({ lastId: undefined as number | undefined, switched });
  useLayoutEffect(() => {
    const before = seen.current;
    seen.current = { lastId, switched };
    if (switched && switched !== before.switched) onSwitched(switched.itemId);
    else if (lastId !== undefined && lastId !== before.lastId) onSent();
  });
}
