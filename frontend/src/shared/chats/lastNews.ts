import type { HostEvent } from "@/shared/api";

const times = new Map<string, number>();

/** Notes when each chat's transcript last changed, also while another chat is open. */
export function noteNews(events: HostEvent[]): void {
  for (const { type, chatId } of events) {
    if (chatId && (type === "item" || type === "rewound")) times.set(chatId, Date.now());
  }
}

/** When this page last heard of a change to a chat's transcript. It hears nothing of another process's turn. */
export function lastNews(chatId: string): number | undefined {
  return times.get(chatId);
}
