import { create } from "zustand";

/** Whether the dialog with the open chat's instructions is showing. */
export const useInstructionsOpen = create<boolean>(() => false);

/** Opens or closes the dialog with the open chat's instructions. */
export function showInstructions(open: boolean): void {
  useInstructionsOpen.setState(open, true);
}
