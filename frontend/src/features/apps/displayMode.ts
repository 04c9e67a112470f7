import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { create } from "zustand";
import { isPinnedApp } from "@/shared/pinIds";

/** The ways in which Dowser can show an App. A pinned one has no chat to float over. */
export function displayModes(itemId: number): McpUiDisplayMode[] {
  return isPinnedApp(itemId) ? ["inline", "fullscreen"] : ["inline", "pip", "fullscreen"];
}

// Only one App at a time is full screen or picture-in-picture.
const useRaised = create<{ itemId?: number; mode: McpUiDisplayMode }>(() => ({ mode: "inline" }));

/** How an App is shown now. */
export function displayModeOf(itemId: number, raised = useRaised.getState()): McpUiDisplayMode {
  return raised.itemId === itemId ? raised.mode : "inline";
}

/** Follows `displayModeOf`. */
export function useDisplayMode(itemId: number): McpUiDisplayMode {
  return useRaised((raised) => displayModeOf(itemId, raised));
}

/** Whether any App fills the window. */
export function useAppIsFullscreen(): boolean {
  return useRaised(({ mode }) => mode === "fullscreen");
}

/** Shows an App in `mode`. Any other App that had left its row goes back. */
export function setDisplayMode(itemId: number, mode: McpUiDisplayMode): void {
  if (mode !== "inline") useRaised.setState({ itemId, mode }, true);
  else if (useRaised.getState().itemId === itemId) useRaised.setState({ mode }, true);
}

/** The modes for an App that has declared these. One that declares none may be shown in any. */
export function modesFor(
  itemId: number,
  declared: readonly McpUiDisplayMode[] | undefined,
): McpUiDisplayMode[] {
  return displayModes(itemId).filter(
    (mode) => mode === "inline" || !declared?.length || declared.includes(mode),
  );
}
