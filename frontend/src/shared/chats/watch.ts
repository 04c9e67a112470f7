import { api, type Chat, type HostEvent, onEvents } from "@/shared/api";
import { useSettings } from "@/shared/settings";
import { loadDrafts } from "./drafts";
import { noteNews } from "./lastNews";
import { loadChats, loadSnapshot, loadVersion, openChat, recordForLoads } from "./load";
import { savedPlace, savePlace } from "./place";
import { reduceApprovals, reduceChats, reduceSnapshot, sequence } from "./reducer";
import { clearNewChatChoices } from "./setup";
import { useChats } from "./store";

const { getState: get, setState: set } = useChats;

/** Marks the chats whose turn has ended since `before`, other than the open one. */
function markUnread(before: Chat[] | null): void {
  const { chats, activeId, unread } = get();
  if (chats === before) return;
  const ended = before?.filter(
    ({ id, running }) => running && id !== activeId && chats?.some((now) => now.id === id && !now.running),
  );
  if (ended?.length) set({ unread: [...new Set([...unread, ...ended.map(({ id }) => id)])] });
}

function applyEvents(events: HostEvent[]): void {
  const before = get().chats;
  recordForLoads(events);
  noteNews(events);
  set(({ chats, snapshot, waiting }) => ({
    chats: chats && events.reduce(reduceChats, chats),
    snapshot: snapshot && events.reduce(reduceSnapshot, snapshot),
    waiting: events.reduce(reduceApprovals, waiting),
  }));
  markUnread(before);
  for (const event of events) {
    if (event.type === "switched" && event.chatId === get().activeId) void loadVersion(event.item.id);
  }
  if (events.some(({ type, chatId }) => type === "chatDeleted" && chatId === get().activeId))
    void openChat("");
}

/** Picks up what the terminal program did to the same database, which sends this process no events. */
async function noticeOutsideChanges(): Promise<void> {
  await loadChats();
  const { chats, snapshot } = get();
  if (!chats || !snapshot) return;
  const listed = chats.find(({ id }) => id === snapshot.chat.id);
  if (listed?.updatedAt !== snapshot.chat.updatedAt || listed.running !== snapshot.chat.running) {
    await loadSnapshot();
  }
}

/** Keeps the store in step with the backend. */
export function watchChats(): void {
  // A reload of the page ends its Apps without telling Go.
  void api.ResetApps();
  let lastSeq = 0;
  onEvents((batch) => {
    const next = sequence(lastSeq, batch);
    lastSeq = next.lastSeq;
    applyEvents(next.events);
    if (next.gap) void Promise.all([loadChats(), loadSnapshot()]);
  });
  window.addEventListener("focus", () => void noticeOutsideChanges());
  const { activeId, drafts } = savedPlace();
  set({ drafts });
  void loadDrafts();
  void api.SlashCommands().then((slashCommands) => set({ slashCommands }));
  void openChat(activeId);
  useSettings.subscribe((now, before) => {
    if (now?.values.agent !== before?.values.agent) clearNewChatChoices();
  });
  useChats.subscribe((now, before) => {
    if (now.activeId !== before.activeId || now.drafts !== before.drafts) savePlace(now);
  });
}
