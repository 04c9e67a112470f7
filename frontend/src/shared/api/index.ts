import * as agents from "../../../wailsjs/go/main/Agents";
import * as app from "../../../wailsjs/go/main/App";
import * as apps from "../../../wailsjs/go/main/Apps";
import * as directory from "../../../wailsjs/go/main/Directory";
import * as folders from "../../../wailsjs/go/main/Folders";
import * as models from "../../../wailsjs/go/main/Models";
import * as offers from "../../../wailsjs/go/main/Offers";
import * as previews from "../../../wailsjs/go/main/Previews";
import * as servers from "../../../wailsjs/go/main/Servers";
import { ClipboardSetText, EventsOn } from "../../../wailsjs/runtime/runtime";
import { keepDigits } from "../exact";
import type { HostEvent } from "./types";

export type * from "./types";

// Wails hands all that Go sends to these two functions as JSON, which they parse.
const { wails } = globalThis as { wails?: Record<"Callback" | "EventsNotify", (json: string) => void> };
if (wails) {
  const { Callback, EventsNotify } = wails;
  wails.Callback = (json) => Callback(keepDigits(json));
  wails.EventsNotify = (json) => EventsNotify(keepDigits(json));
}

/** The window's bindings. Calls reject with Go's error text and may finish out of order; lists are never null. */
export const api = {
  ...app,
  ...agents,
  ...apps,
  ...directory,
  ...folders,
  ...models,
  ...offers,
  ...previews,
  ...servers,
  Copy: ClipboardSetText,
};

/** Calls `handler` with each batch of events, until the returned function is called. */
export function onEvents(handler: (batch: HostEvent[]) => void): () => void {
  return EventsOn("events", handler);
}

/** Calls `handler` with the paths of dropped files on Linux, where the web view keeps them from the page. */
export function onDroppedPaths(handler: (paths: string[]) => void): () => void {
  return EventsOn("wails:file-drop", (_x: number, _y: number, paths: string[]) =>
    handler(paths.filter(Boolean)),
  );
}
