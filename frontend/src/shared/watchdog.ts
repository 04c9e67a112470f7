import { api } from "@/shared/api";

// A hung page cannot report the cause, so it tells Go in advance which Apps and previews run, and which ran last.
let running: number[] = [];
// Calls may arrive out of order. The clock keeps the count rising across reloads.
let revision = Date.now() * 1000;
let reported = Promise.resolve();

function report(ids: number[]): void {
  running = ids;
  reported = api.WatchApps(++revision, ids);
}

/** Marks an App or a preview as the last to have run. Call it before it loads, and on each of its messages. */
export function noteAppActive(id: number): void {
  if (running.at(-1) !== id) report([...running.filter((other) => other !== id), id]);
}

/** Marks an App or a preview as no longer in the page. */
export function noteAppGone(id: number): void {
  if (running.includes(id)) report(running.filter((other) => other !== id));
}

/** Resolves once Go knows all that was marked. */
export function watchdogKnows(): Promise<void> {
  return reported;
}

/** A preview's id, which is the same after the page restarts. Go tells it from an item's by its size. */
export function previewId(source: string): number {
  let hash = 0;
  for (let at = 0; at < source.length; at++) hash = (Math.imul(hash, 31) + source.charCodeAt(at)) >>> 0;
  return 2 ** 40 + hash;
}

let hungPreviews: Promise<number[]> | undefined;

/** Whether this preview has hung the page since the window opened. */
export async function hasHung(id: number): Promise<boolean> {
  hungPreviews ??= api.HungPreviews();
  return (await hungPreviews).includes(id);
}
