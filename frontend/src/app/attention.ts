import { api, type Chat, onEvents } from "@/shared/api";
import { chatTitle, useChats } from "@/shared/chats";
import { pinOfScope, usePins } from "@/shared/pins";

// Parallel calls ask together, and one notification is enough for them.
const quietTime = 5000;

/** Notifies the user of a question that they cannot see, and of a turn that ends while they are in another program. */
export function watchForAttention(): void {
  // Kept here, since the chat list may hear of a chat only after this does.
  const running = new Map<string, Chat>();
  let last = { about: "", at: 0 };

  const notify = (chatId: string, headline: string) => {
    const about = chatId + headline;
    if (about === last.about && Date.now() - last.at < quietTime) return;
    last = { about, at: Date.now() };
    const chat = running.get(chatId) ?? useChats.getState().chats?.find(({ id }) => id === chatId);
    // Where the system shows none, the mark in the chat list remains.
    api.Notify(chatId, headline, pinOfScope(chatId)?.name ?? chatTitle(chat)).catch(console.warn);
  };

  onEvents((batch) => {
    const away = !document.hasFocus();
    for (const event of batch) {
      if (event.type === "approval") {
        const { chatId } = event.approval;
        const pin = pinOfScope(chatId);
        const shown = pin ? pin.id === usePins.getState().openId : chatId === useChats.getState().activeId;
        if (away || !shown) notify(chatId, pin ? "An App needs your answer" : "A chat needs your answer");
      } else if (event.type === "chat") {
        if (event.chat.running) running.set(event.chat.id, event.chat);
        else if (running.delete(event.chat.id) && away) notify(event.chat.id, "A chat has finished");
      }
    }
  });
}
