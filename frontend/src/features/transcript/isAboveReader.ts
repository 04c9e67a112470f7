import type { VirtualItem, Virtualizer } from "@tanstack/react-virtual";

/** Reports whether a change in a row's height would move what is being read, so that the list must scroll by as much. */
export function isAboveReader(row: VirtualItem, list: Virtualizer<HTMLElement, Element>): boolean {
  const top = list.scrollOffset ?? 0;
  if (row.start >= top) return false;
  // Nothing of a row with an estimated height has been seen yet.
  if (!list.itemSizeCache.has(row.key)) return true;
  // A row that fills most of the view, such as a reply that is still growing, is itself what is being read.
  return row.end <= top + (list.scrollRect?.height ?? 0) / 2;
}
