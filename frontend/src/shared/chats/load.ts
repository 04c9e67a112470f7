import { api, type HostEvent, type Snapshot } from "@/shared/api";
import { errorText } from "@/shared/errors";
import type { Found } from "@/shared/found";
import { CatchUp } from "./catchUp";
import { keepEarlier, reduceChats, reduceSnapshot } from "./reducer";
import { useChats } from "./store";

type Page = Pick<Snapshot, "items" | "earlier">;

const { getState: get, setState: set } = useChats;
const chatsLoad = new CatchUp(reduceChats);
const snapshotLoad = new CatchUp(reduceSnapshot);

/** Hands events to the loads in flight, which apply them to what they read. */
export function recordForLoads(events: HostEvent[]): void {
  chatsLoad.record(events);
  snapshotLoad.record(events);
}

/** Reads the chat list again. */
export function loadChats(): Promise<void> {
  return chatsLoad.load(
    api.Chats,
    (chats) => set({ chats, chatsError: "" }),
    (error) => set({ chatsError: errorText(error) }),
  );
}

/** Adds earlier pages to `page` until it reaches back to `itemId`, or is no longer wanted. */
async function reachBack(page: Page, itemId: number, stillWanted: () => boolean): Promise<Page> {
  let { items, earlier } = page;
  while (earlier && items[0] && items[0].id > itemId && stillWanted()) {
    const before = await api.ItemsBefore(items[0].chatId, items[0].id);
    items = [...before.items, ...items];
    earlier = before.earlier;
  }
  return { items, earlier };
}

/** Reads the open chat again. */
export function loadSnapshot(): Promise<void> {
  return loadChat(null);
}

/** Reads the open chat again as far back as a message whose version has changed, so that this stays in place. */
export function loadVersion(itemId: number): Promise<void> {
  return loadChat({ itemId });
}

async function loadChat(switched: { itemId: number } | null): Promise<void> {
  const id = get().activeId;
  if (!id) return snapshotLoad.cancel();
  await snapshotLoad.load(
    async () => {
      const snapshot = await api.Snapshot(id);
      if (!switched) return snapshot;
      // An item from before the message joins the new pages to those that are loaded.
      return {
        ...snapshot,
        ...(await reachBack(snapshot, switched.itemId - 1, () => get().activeId === id)),
      };
    },
    (snapshot) => {
      const others = get().waiting.filter(({ chatId }) => chatId !== id);
      set({
        snapshot: keepEarlier(get().snapshot, snapshot),
        snapshotError: "",
        switched: switched ?? get().switched,
        waiting: [...others, ...snapshot.approvals],
      });
    },
    (error) => set({ snapshotError: errorText(error) }),
  );
}

/** Shows a chat, or a new one for the empty id. */
export async function openChat(id: string): Promise<void> {
  if (id === get().activeId) return;
  set(({ found, unread }) => ({
    activeId: id,
    snapshot: null,
    snapshotError: "",
    found: found?.chatId === id ? found : null,
    unread: unread.filter((other) => other !== id),
  }));
  await loadSnapshot();
}

/** Loads the page before the open chat's first item, and further pages as far back as `itemId`. */
export async function loadEarlier(itemId = Number.POSITIVE_INFINITY): Promise<void> {
  const first = get().snapshot?.items[0];
  if (!first) return;
  const stillWanted = () => get().snapshot?.items[0]?.id === first.id;
  const { items, earlier } = await reachBack(
    await api.ItemsBefore(first.chatId, first.id),
    itemId,
    stillWanted,
  );
  const { snapshot } = get();
  if (snapshot && stillWanted())
    set({ snapshot: { ...snapshot, items: [...items, ...snapshot.items], earlier } });
}

/** Scrolls a chat to what a search found, now or once the chat is opened. A title's match clears the request. */
export function showMessage(found: Found): void {
  set({ found: found.itemId ? found : null });
}
