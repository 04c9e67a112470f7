import type { Item } from "@/shared/api";
import { isFinal } from "@/shared/chats";
import { readResult } from "./result";

/** A run of calls, with the thoughts between them, as one row. When it is open, their own rows follow it. */
export interface Fold {
  /** Negative, so that it is no item's. */
  id: number;
  members: Item[];
  open: boolean;
}

export interface ItemRow {
  id: number;
  item: Item;
  /** The item after it in the chat, which may be folded away. */
  next: Item | undefined;
  inFold: boolean;
}

export type Row = Fold | ItemRow;

/** The versions of a message share a key, so its row keeps its place and the focus when they are switched. */
export function keyOf(row: Row): number {
  return ("item" in row && row.item.versions?.[0]) || row.id;
}

const fewestFoldedCalls = 3;

// Rows are worked out for each event, and an item never changes, so its result is read once.
const mediaByItem = new WeakMap<Item, boolean>();

function hasMedia(item: Item): boolean {
  const known = mediaByItem.get(item);
  if (known !== undefined) return known;
  const found = readResult(item.call?.result, item.abridged).parts.some((part) => "data" in part);
  mediaByItem.set(item, found);
  return found;
}

function canFold(item: Item): boolean {
  if (!isFinal(item) || item.changes) return false;
  if (!item.call) return item.kind === "thought";
  if (item.call.output?.note) return false; // It may say that a file was renamed.
  return item.call.caller !== "user" && !item.call.app && !hasMedia(item);
}

/** How many items, from `start` on, may be folded together. */
function runLength(items: Item[], start: number): number {
  if (!items[start]?.call) return 0;
  let end = start;
  while (end < items.length && canFold(items[end] as Item)) end++;
  const dropThoughts = () => {
    while (end > start && !items[end - 1]?.call) end--;
  };
  dropThoughts();
  // The newest call stays in view, and so does a command that ends a run: it tells how the work came out.
  if (end > start && (end === items.length || items[end - 1]?.call?.output)) end--;
  dropThoughts();
  return end - start;
}

/** Lays a chat's items out as rows. A fold is open if one of its members is in `unfolded`. */
export function rowsOf(items: Item[], unfolded: ReadonlySet<number>): Row[] {
  const rows: Row[] = [];
  for (let start = 0; start < items.length; ) {
    const members = items.slice(start, start + Math.max(1, runLength(items, start)));
    const inFold = members.filter(({ call }) => call).length >= fewestFoldedCalls;
    const open = members.some(({ id }) => unfolded.has(id));
    if (inFold) rows.push({ id: -(members[0] as Item).id, members, open });
    if (open || !inFold) {
      for (const [offset, item] of members.entries()) {
        rows.push({ id: item.id, item, next: items[start + offset + 1], inFold });
      }
    }
    start += members.length;
  }
  return rows;
}
