import { api, type Frame, onEvents } from "@/shared/api";

// A frame's address is good for two minutes, and its terms may change meanwhile.
const HEAD_START_MS = 2000;

let bridge: Promise<[typeof import("./session"), string]> | undefined;
let newestItem = 0;
const early = new Map<number, Promise<Frame>>();

/** The bridge's code and Dowser's version, loaded once. */
export function loadBridge() {
  bridge ??= Promise.all([import("./session"), api.Version()]).catch((error) => {
    bridge = undefined;
    throw error;
  });
  return bridge;
}

/** A frame that is good for one load of an item's App. */
export function takeFrame(itemId: number): Promise<Frame> {
  const frame = early.get(itemId) ?? api.OpenApp(itemId);
  early.delete(itemId);
  // A row can come before its event. A frame prepared after that would serve the next load, on outdated terms.
  newestItem = Math.max(newestItem, itemId);
  return frame;
}

/** Asks for a new App's frame as its event arrives, so that it loads while its row is drawn. */
export function prepareApps(isShown: (chatId: string) => boolean): void {
  onEvents((batch) => {
    for (const event of batch) {
      if (event.type !== "item") continue;
      const { id, chatId, call } = event.item;
      if (!call?.app || id <= newestItem || !isShown(chatId)) continue;
      newestItem = id;
      const frame = api.OpenApp(id);
      early.set(id, frame);
      setTimeout(() => early.delete(id), HEAD_START_MS);
      // The caller that later uses the result reports a failure.
      void Promise.allSettled([frame, loadBridge()]);
    }
  });
}
