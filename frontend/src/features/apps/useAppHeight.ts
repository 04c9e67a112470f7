import { create } from "zustand";
import { DEFAULT_HEIGHT } from "./height";

// Kept past an App's unloading, so that the transcript does not jump when it comes back.
const useHeights = create<Record<number, number>>(() => ({}));

/** The height that an item's App has in the chat, or had last. */
export function useAppHeight(itemId: number): number {
  return useHeights((heights) => heights[itemId] ?? DEFAULT_HEIGHT);
}

/** Changes `useAppHeight`. */
export function setAppHeight(itemId: number, height: number): void {
  useHeights.setState({ [itemId]: height });
}
