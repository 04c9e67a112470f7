import { api } from "@/shared/api";
import { inOrder } from "./ordered";

/** The Apps whose context Go may still have. */
const reported = new Set<number>();

/** Replaces what an App tells the model. */
export function setModelContext(appId: number, params: unknown): Promise<void> {
  reported.add(appId);
  return inOrder(appId, () => api.SetAppContext(appId, JSON.stringify(params)), "context");
}

/** Drops what an earlier load of an App told the model: the new page may show something else. */
export function dropModelContext(appId: number): void {
  if (!reported.delete(appId)) return;
  // This fails only if the chat is gone, and its contexts with it.
  inOrder(appId, () => api.SetAppContext(appId, ""), "context").catch(() => undefined);
}
