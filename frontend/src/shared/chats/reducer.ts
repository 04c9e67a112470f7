import type { Approval, Chat, HostEvent, Item, Snapshot } from "@/shared/api";

/** Reports whether an item will change no more. */
export function isFinal(item: Item): boolean {
  return item.status !== "waiting" && item.status !== "running";
}

function without<T extends { id: string | number }>(values: T[], id: T["id"] | undefined): T[] {
  return values.filter((value) => value.id !== id);
}

/** Puts `value` in a list that is sorted by id. Changes come near the end, so the search starts there. */
function upsert<T extends { id: number }>(values: T[], value: T, keepOld?: (old: T) => boolean): T[] {
  let index = values.length;
  while (index > 0 && (values[index - 1] as T).id >= value.id) index--;
  const old = values[index]?.id === value.id ? values[index] : undefined;
  if (old && keepOld?.(old)) return values;
  const next = values.slice();
  next.splice(index, old ? 1 : 0, value);
  return next;
}

/** A snapshot can hold changes newer than its `seq`. Replaying an older event must not undo them. */
function isAhead(old: Item, next: Item): boolean {
  if (isFinal(next)) return false;
  return isFinal(old) || old.text.length > next.text.length || Boolean(old.call?.app && !next.call?.app);
}

/** Applies an event to the list of open approvals. */
export function reduceApprovals(approvals: Approval[], event: HostEvent): Approval[] {
  switch (event.type) {
    case "approval":
      return approvals.some(({ id }) => id === event.approval.id)
        ? approvals
        : [...approvals, event.approval];
    case "approvalClosed":
      return without(approvals, event.approval.id);
    case "chatDeleted":
      return approvals.filter(({ chatId }) => chatId !== event.chatId);
    default:
      return approvals;
  }
}

/** Applies an event to one chat. Events of other chats, and those that it already has, change nothing. */
export function reduceSnapshot(snapshot: Snapshot, event: HostEvent): Snapshot {
  if (event.seq <= snapshot.seq || event.chatId !== snapshot.chat.id) return snapshot;
  const next = { ...snapshot, seq: event.seq, approvals: reduceApprovals(snapshot.approvals, event) };
  switch (event.type) {
    case "chat":
      return { ...next, chat: event.chat };
    case "rewound":
      return {
        ...next,
        items: next.items.filter(({ id }) => id < event.item.id),
        appStates: next.appStates.filter(({ app }) => app.itemId < event.item.id),
        appContexts: next.appContexts?.filter(({ app }) => app.itemId < event.item.id),
      };
    case "item":
      // An item from before the loaded pages would leave a hole after itself.
      if (next.earlier && event.item.id < (next.items[0]?.id ?? 0)) return next;
      return { ...next, items: upsert(next.items, event.item, (old) => isAhead(old, event.item)) };
    case "nudge": {
      const shown = event.nudge.state === "pending" || event.nudge.state === "installed";
      return {
        ...next,
        nudges: shown ? upsert(next.nudges, event.nudge) : without(next.nudges, event.nudge.id),
      };
    }
    case "appState": {
      const { appState } = event;
      const others = next.appStates.filter(({ app }) => app.itemId !== appState.app.itemId);
      return { ...next, appStates: [...others, appState].sort((a, b) => a.app.itemId - b.app.itemId) };
    }
    case "appContexts":
      return { ...next, appContexts: event.appContexts };
    case "queue":
      return { ...next, queue: event.queue ?? [] };
    default:
      return next;
  }
}

/** Keeps the earlier pages of `old` when a chat is read again, if they join up with `fresh`. */
export function keepEarlier(old: Snapshot | null, fresh: Snapshot): Snapshot {
  const overlap = old?.items.findIndex(({ id }) => id === fresh.items[0]?.id) ?? -1;
  if (!old || overlap <= 0) return fresh;
  return { ...fresh, items: [...old.items.slice(0, overlap), ...fresh.items], earlier: old.earlier };
}

/** Applies an event to the chat list, which is kept newest first. */
export function reduceChats(chats: Chat[], event: HostEvent): Chat[] {
  switch (event.type) {
    case "chat":
      return [event.chat, ...without(chats, event.chat.id)].sort((a, b) => b.updatedAt - a.updatedAt);
    case "chatDeleted":
      return without(chats, event.chatId);
    default:
      return chats;
  }
}

/** Drops the events up to `lastSeq`, which is 0 before the first batch, and reports whether any were missed. */
export function sequence(lastSeq: number, batch: HostEvent[]) {
  const events: HostEvent[] = [];
  let gap = false;
  for (const event of batch) {
    if (event.seq <= lastSeq) continue;
    gap ||= lastSeq > 0 && event.seq !== lastSeq + 1;
    lastSeq = event.seq;
    events.push(event);
  }
  return { events, gap, lastSeq };
}
