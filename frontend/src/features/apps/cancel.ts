import { api } from "@/shared/api";

const RETRY_MS = 50;

/**
 * Runs an App's request in Go under a new ID, and stops it there once `cancelled` fires.
 * The bridge fires that for a closing App too. Such a request goes on, since it may be saving the App's work.
 */
export async function cancellable<Result>(
  cancelled: AbortSignal,
  closed: AbortSignal,
  request: (requestId: string) => Promise<Result>,
): Promise<Result> {
  cancelled.throwIfAborted();
  const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  let running = true;
  const cancel = async () => {
    if (closed.aborted) return;
    // Calls reach Go in any order, so the request may not have begun there yet.
    while (running && !(await api.CancelAppRequest(requestId))) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  };
  cancelled.addEventListener("abort", cancel);
  try {
    return await request(requestId);
  } finally {
    running = false;
  }
}
