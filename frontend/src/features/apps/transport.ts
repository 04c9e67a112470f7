import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { asRecord } from "@/shared/json";
import { notePinUsed } from "@/shared/pins";
import { noteAppActive } from "@/shared/watchdog";
import { noteWorthKeeping } from "./liveApps";
import { noteMessage } from "./traffic";

// What the user does in the App, and the requests, in either direction, whose outcome a new load would lose or repeat.
const changes: readonly unknown[] = [
  "dowser/active",
  "dowser/changed",
  "tools/call",
  "sampling/createMessage",
  "ui/download-file",
  "ui/message",
  "ui/open-link",
  "ui/update-model-context",
];

/** The channel to an App's proxy frame, as seen by the inspector, the watchdog and the list of live Apps. */
export class WatchedTransport extends PostMessageTransport {
  /** Whether the user has clicked or typed in the App. */
  touched = false;

  constructor(
    private readonly itemId: number,
    private readonly proxy: Window,
  ) {
    super(proxy, proxy);
  }

  // A listener of its own also sees the malformed messages, which an App's author needs most.
  private readonly watch = ({ source, data }: MessageEvent) => {
    if (source !== this.proxy) return;
    noteAppActive(this.itemId);
    noteMessage(this.itemId, "app", data);
    this.watchForChange(data);
    if (asRecord(data).method !== "dowser/active") return;
    this.touched = true;
    notePinUsed(this.itemId);
  };

  private watchForChange(message: unknown): void {
    if (changes.includes(asRecord(message).method)) noteWorthKeeping(this.itemId, { changed: true });
  }

  // A click in a frame that the App embeds shows only as the focus going there.
  private readonly watchFocus = () => {
    const focused = document.activeElement;
    if (focused instanceof HTMLIFrameElement && focused.contentWindow === this.proxy)
      noteWorthKeeping(this.itemId, { changed: true });
  };

  override start(): Promise<void> {
    addEventListener("message", this.watch);
    addEventListener("blur", this.watchFocus);
    return super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    noteMessage(this.itemId, "host", message);
    this.watchForChange(message);
    return super.send(message);
  }

  override close(): Promise<void> {
    removeEventListener("message", this.watch);
    removeEventListener("blur", this.watchFocus);
    return super.close();
  }
}
