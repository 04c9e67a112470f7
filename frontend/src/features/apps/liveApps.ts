import { useEffect } from "react";
import { create } from "zustand";

/** How many Apps stay alive out of view. Each is a whole page, with a page's memory. */
export const MAX_APPS_AWAY = 8;

/** The Apps that may run, by item: those in use, and those that were most recently, oldest first. */
export interface LiveApps {
  inUse: number[];
  away: number[];
}

/** `live` once an App is in use, has gone out of view, or has left the page. */
export function moveApp(live: LiveApps, id: number, to: keyof LiveApps | "gone"): LiveApps {
  // An App that was never in use has nothing to keep.
  if (to === "away" && !live.inUse.includes(id)) return live;
  const moved = (list: keyof LiveApps) => [
    ...live[list].filter((other) => other !== id),
    ...(to === list ? [id] : []),
  ];
  return { inUse: moved("inUse"), away: moved("away").slice(-MAX_APPS_AWAY) };
}

const useLiveApps = create<LiveApps>(() => ({ inUse: [], away: [] }));

/** Whether an App should be running: while it is `inUse`, and afterwards until others take its place. */
export function useMayRun(id: number, inUse: boolean): boolean {
  useEffect(() => useLiveApps.setState((live) => moveApp(live, id, inUse ? "inUse" : "away")), [id, inUse]);
  useEffect(() => () => useLiveApps.setState((live) => moveApp(live, id, "gone")), [id]);
  return useLiveApps((live) => live.inUse.includes(id) || live.away.includes(id)) || inUse;
}
