import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { Chat, Shelf } from "@/shared/api";
import { shelfOf, useChats } from "@/shared/chats";

/** Start-up must not slow down as chats pile up, so rows are drawn at most this many at a time. */
export const pageSize = 100;

// Enough to fill the window at its first size.
const firstPage = { from: 0, to: 30 };

/**
 * Keeps the list on the open chat: when one is opened, gets a message or comes back to the main list, its
 * list is shown and scrolled to it. It returns the stretch of `dated` to draw, and the way to change that.
 */
export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  dated: Chat[],
  shelf: Shelf,
  onShelf: (shelf: Shelf) => void,
) {
  const activeId = useChats((state) => state.activeId);
  const active = useChats(({ chats, activeId }) => chats?.find(({ id }) => id === activeId));
  const lastSent = useChats(({ snapshot }) => snapshot?.items.findLast(({ kind }) => kind === "user")?.id);
  const [page, setPage] = useState({ shelf, ...firstPage });
  const [following, setFollowing] = useState(false);
  const { from, to } = page.shelf === shelf && page.from < dated.length ? page : firstPage;

  // What leads the list is a change of these. Archiving the open chat is not: the user is tidying the main list.
  const known = active !== undefined;
  const pinned = active?.pinned;
  const follow = useEffectEvent(() => {
    if (active) onShelf(shelfOf(active));
    setFollowing(known);
  });
  useEffect(() => follow(), [activeId, known, pinned, lastSent]);
  const inMain = known && !active.shelf;
  useEffect(() => {
    if (inMain) follow();
  }, [inMain]);

  const index = following ? dated.findIndex(({ id }) => id === activeId) : -1;
  const undrawn = index >= 0 && (index < from || index >= to);
  if (undrawn)
    setPage({ shelf, from: index < 2 * pageSize ? 0 : index - pageSize / 2, to: index + pageSize });

  useEffect(() => {
    const list = scroller.current;
    if (!following || undrawn || !list) return;
    // It reports at once, or when a hidden sidebar is shown again.
    const observer = new ResizeObserver(() => {
      if (list.clientHeight === 0) return;
      list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      setFollowing(false);
    });
    observer.observe(list);
    return () => observer.disconnect();
  }, [following, undrawn, scroller]);

  return { from, to, show: (from: number, to: number) => setPage({ shelf, from: Math.max(0, from), to }) };
}
