import { useEffect } from "react";
import { create } from "zustand";

/** How many Apps may stay alive out of view. Each is a whole page, with a page's memory. */
const MAX_APPS_AWAY = 8;

/** An App that may run. */
export interface LiveApp {
  id: number;
  inUse: boolean;
  /** It has done more than show its result, so a new load would lose or repeat something. */
  changed?: boolean;
  /** Its handshake has yet to say whether it offers tools. */
  starting?: boolean;
  /** Set if it offers the model tools: the catalog name of the tool whose App it is. */
  toolsFrom?: string;
}

/** Whether unloading `app` would cost anything. Tools are no loss while a newer App of its kind offers them. */
function matters(app: LiveApp, live: LiveApp[]): boolean {
  if (app.changed || app.starting) return true;
  if (!app.toolsFrom) return false;
  return !live.some(({ id, toolsFrom }) => toolsFrom === app.toolsFrom && id > app.id);
}

/** Out of view, the App that was seen last stays, and the latest of those that matter. */
function withoutSpare(live: LiveApp[]): LiveApp[] {
  const away = live.filter(({ inUse }) => !inUse);
  const kept = away.filter((app) => app === away.at(-1) || matters(app, live)).slice(-MAX_APPS_AWAY);
  return live.filter((app) => app.inUse || kept.includes(app));
}

/** `live`, with the App that moved last at its end, once one is in use, has gone out of view, or has left the page. */
export function moveApp(live: LiveApp[], id: number, to: "inUse" | "away" | "gone"): LiveApp[] {
  const app = live.find((one) => one.id === id);
  // An App that was never in use has nothing to keep.
  if (to === "away" && !app?.inUse) return live;
  const others = live.filter((other) => other !== app);
  return to === "gone" ? others : withoutSpare([...others, { ...app, id, inUse: to === "inUse" }]);
}

/** `live` once more is known of one of its Apps. */
export function describeApp(live: LiveApp[], id: number, news: Partial<LiveApp>): LiveApp[] {
  return live.map((app) => (app.id === id ? { ...app, ...news } : app));
}

const useLiveApps = create<{ live: LiveApp[] }>(() => ({ live: [] }));

const update = (change: (live: LiveApp[]) => LiveApp[]) =>
  useLiveApps.setState(({ live }) => ({ live: change(live) }));

/** Notes what a running App would lose if it were unloaded, so that it is kept for longer. */
export function noteWorthKeeping(id: number, reason: Omit<LiveApp, "id" | "inUse">): void {
  update((live) => describeApp(live, id, reason));
}

/** Whether an App should be running: while it is `inUse`, and afterwards until others take its place. */
export function useMayRun(id: number, inUse: boolean): boolean {
  useEffect(() => update((live) => moveApp(live, id, inUse ? "inUse" : "away")), [id, inUse]);
  useEffect(() => () => update((live) => moveApp(live, id, "gone")), [id]);
  return useLiveApps(({ live }) => inUse || live.some((app) => app.id === id));
}
