import {
  AppBridge,
  type McpUiDisplayMode,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { api, type Frame, type Item } from "@/shared/api";
import { asRecord } from "@/shared/json";
import { noteAppActive, noteAppGone } from "@/shared/watchdog";
import { offerAppTools } from "./appTools";
import { callDelivery } from "./delivery";
import { hostCapabilities, serveRequests } from "./handlers";
import { fitHeight } from "./height";
import { noteWorthKeeping } from "./liveApps";
import { dropModelContext } from "./modelContext";
import { inOrder } from "./ordered";
import { prepareStorage } from "./storage";
import { forgetTraffic } from "./traffic";
import { WatchedTransport } from "./transport";

const TEARDOWN_TIMEOUT_MS = 400;

interface SessionOptions {
  item: Item;
  /** An empty frame that is already in the page. */
  iframe: HTMLIFrameElement;
  frame: Frame;
  version: string;
  /** What the App saved when it last ran. */
  viewState: unknown;
  context: () => McpUiHostContext;
  onSandboxReady: () => void;
  /** Gets the display modes that the App declared, if it declared any. */
  onReady: (displayModes: McpUiDisplayMode[] | undefined) => void;
  onHeight: (height: number) => void;
  /** Returns the mode that the App is in after its request. */
  onDisplayMode: (mode: McpUiDisplayMode) => McpUiDisplayMode;
  onTeardownRequest: () => void;
}

/** The host's end of the conversation with one App. */
export class AppSession {
  private readonly bridge: AppBridge;
  private readonly sizeObserver = new ResizeObserver(() => this.refreshContext());
  private readonly lifetime = new AbortController();
  private item: Item;
  private transport?: WatchedTransport;
  private deliver?: (item: Item) => void;
  private withdrawTools?: () => void;
  private started = false;

  constructor(private readonly options: SessionOptions) {
    const { item, frame, version, viewState, context } = options;
    this.item = item;
    this.bridge = new AppBridge(null, { name: "Dowser", version }, hostCapabilities(frame), {
      hostContext: { ...context(), viewState: viewState ? asRecord(viewState) : null },
    });
    this.bridge.addEventListener("sandboxready", () => options.onSandboxReady());
    this.bridge.addEventListener("initialized", () => this.start());
    this.bridge.addEventListener("requestteardown", () => options.onTeardownRequest());
    // The host owns the width.
    this.bridge.addEventListener("sizechange", ({ height }) => {
      const fitted = fitHeight(height);
      if (fitted) options.onHeight(fitted);
    });
    this.bridge.onrequestdisplaymode = async ({ mode }) => ({ mode: options.onDisplayMode(mode) });
    serveRequests(this.bridge, item.id, this.lifetime.signal, () => this.transport?.touched ?? false);
  }

  /** Loads the proxy page. The bridge listens first, so that it misses no message. */
  async open(): Promise<void> {
    const { iframe, frame, item } = this.options;
    const proxy = iframe.contentWindow;
    if (!proxy) throw new Error("its frame has left the page");
    forgetTraffic(item.id);
    noteAppActive(item.id);
    this.transport = new WatchedTransport(item.id, proxy);
    await this.bridge.connect(this.transport);
    this.sizeObserver.observe(iframe);
    addEventListener("message", (event) => void this.reloadIfAsked(event), { signal: this.lifetime.signal });
    await this.prepareLoad();
    if (this.lifetime.signal.aborted) return;
    // Replacing adds nothing to the window's history, so Back cannot unload the App.
    proxy.location.replace(`${frame.url}#${new URLSearchParams({ host: location.origin })}`);
  }

  /** Tells the App how far its tool call has come. */
  update(item: Item): void {
    this.item = item;
    this.deliver?.(item);
  }

  /** Tells the App whatever has changed around it. It may hear nothing before its handshake. */
  refreshContext(): void {
    if (this.deliver && this.options.iframe.clientWidth > 0)
      this.bridge.setHostContext(this.options.context());
  }

  /** Gives the App a moment to clean up. */
  async teardown(): Promise<void> {
    if (!this.deliver) return;
    this.stop();
    // The frame goes whether or not the App answers.
    await this.bridge.teardownResource({}, { timeout: TEARDOWN_TIMEOUT_MS }).catch(() => undefined);
  }

  /** Stops listening to the App. */
  close(): void {
    if (this.lifetime.signal.aborted) return;
    this.stop();
    this.lifetime.abort();
    this.sizeObserver.disconnect();
    void this.bridge.close();
    // After its last message, which is to go with its context.
    void inOrder(this.item.id, () => api.CloseApp(this.item.id));
    noteAppGone(this.item.id);
    // The messages of an App that never started say why.
    if (this.started) forgetTraffic(this.item.id);
  }

  /** A new page gets all that earlier ones have saved, and the model forgets what they showed. */
  private prepareLoad(): Promise<void> {
    dropModelContext(this.item.id);
    return prepareStorage(this.options.frame);
  }

  /** The proxy asks before it loads an App that has reloaded itself. */
  private async reloadIfAsked({ source, data }: MessageEvent): Promise<void> {
    const { iframe, frame } = this.options;
    if (source !== iframe.contentWindow || asRecord(data).method !== "ui/notifications/sandbox-guest-spent")
      return;
    this.stop();
    await this.prepareLoad();
    iframe.contentWindow?.postMessage(
      { method: "ui/notifications/sandbox-reload" },
      new URL(frame.url).origin,
    );
  }

  /** Runs after each handshake: an App that reloads itself needs its input and result again. */
  private start(): void {
    this.started = true;
    this.deliver = callDelivery(this.bridge);
    this.refreshContext();
    this.deliver(this.item);
    this.withdrawTools?.();
    this.withdrawTools = offerAppTools(this.bridge, this.item.id);
    noteWorthKeeping(this.item.id, {
      starting: false,
      toolsFrom: this.withdrawTools && this.item.call?.catalogName,
    });
    this.options.onReady(this.bridge.getAppCapabilities()?.availableDisplayModes);
  }

  private stop(): void {
    this.withdrawTools?.();
    this.deliver = this.withdrawTools = undefined;
  }
}
