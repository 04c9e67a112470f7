import { EventsOn } from "../../../wailsjs/runtime/runtime";

/** Calls `handler` with the id of each command chosen from the native menu. */
export function onMenuCommand(handler: (id: string) => void): () => void {
  return EventsOn("command", handler);
}

/** Calls `handler` with the chat of each notification that the user clicks. */
export function onShowChat(handler: (chatId: string) => void): () => void {
  return EventsOn("showChat", handler);
}
