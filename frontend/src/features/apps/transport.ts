import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { noteAppActive } from "@/shared/watchdog";
import { noteMessage } from "./traffic";

/** The channel to an App's proxy frame, as seen by the inspector and the watchdog. */
export class WatchedTransport extends PostMessageTransport {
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
  };

  override start(): Promise<void> {
    addEventListener("message", this.watch);
    return super.start();
  }

  override send(message: JSONRPCMessage): Promise<void> {
    noteMessage(this.itemId, "host", message);
    return super.send(message);
  }

  override close(): Promise<void> {
    removeEventListener("message", this.watch);
    return super.close();
  }
}
