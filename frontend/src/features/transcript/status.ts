import type { Item, ToolCall } from "@/shared/api";

/** An item's status, or "unsaved" for one that has ended although it is stored as still under way. */
export type ShownStatus = Item["status"] | "unsaved";

/** Some agents call a command done whatever its exit code. */
export function hasFailed(call: ToolCall | undefined, status: ShownStatus): boolean {
  return status === "failed" || (status === "done" && Boolean(call?.output?.exitCode));
}
