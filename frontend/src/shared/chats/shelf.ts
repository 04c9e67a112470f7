import type { Chat, Shelf } from "@/shared/api";

/** Which list has a chat. The main one is "", and a new chat will be in it. */
export function shelfOf(chat: Chat | undefined): Shelf {
  return chat?.shelf ?? "";
}

/** What is said beside the title of a chat that is not in the main list. */
export const shelfNotes = { archive: "Archived", runs: "Run" };
