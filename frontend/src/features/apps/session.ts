import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { api, type Item } from "@/shared/api";
import { errorText } from "@/shared/errors";
import type { ResolvedTheme } from "@/shared/theme";
import { fitHeight } from "./height";
import { hostContext } from "./hostContext";

const TEARDOWN_TIMEOUT_MS = 400;

interface SessionOptions {
  item: Item;
  /** An empty frame that is already in the page. */
  iframe: HTMLIFrameElement;
  version: string;
  theme: () => ResolvedTheme;
  onSandboxReady: () => void;
  onReady: () => void;
  onHeight: (height: number) => void;
}

/** The host's end of the conversation with one App. */
export class AppSession {
  private readonly bridge: AppBridge;
  private readonly widthObserver = new ResizeObserver(() => this.refreshContext());
  private initialized = false;

  constructor(private readonly options: SessionOptions) {
    const { item, version, onSandboxReady, onHeight } = options;
    this.bridge = new AppBridge(
      null,
      { name: "Dowser", version },
      { serverTools: {} },
      { hostContext: this.context() },
    );
    this.bridge.addEventListener("sandboxready", onSandboxReady);
    this.bridge.addEventListener("initialized", () => this.deliverCall());
    // The host owns the width.
    this.bridge.addEventListener("sizechange", ({ height }) => {
      const fitted = fitHeight(height);
      if (fitted) onHeight(fitted);
    });
    // Go decides, from the item alone, which server this reaches and whether the user must agree.
    this.bridge.oncalltool = async ({ name, arguments: input }) => {
      try {
        return JSON.parse(await api.CallAppTool(item.id, name, JSON.stringify(input ?? {})));
      } catch (error) {
        throw new Error(errorText(error));
      }
    };
  }

  /** Loads the proxy page at `url`. The bridge listens first, so that it misses no message. */
  async open(url: string): Promise<void> {
    const { iframe } = this.options;
    const proxy = iframe.contentWindow;
    if (!proxy) throw new Error("its frame has left the page");
    await this.bridge.connect(new PostMessageTransport(proxy, proxy));
    this.widthObserver.observe(iframe);
    // Replacing adds nothing to the window's history, so Back cannot unload the App.
    proxy.location.replace(`${url}#${new URLSearchParams({ host: location.origin })}`);
  }

  /** Tells the App whatever has changed around it. It may hear nothing before its handshake. */
  refreshContext(): void {
    if (this.initialized && this.options.iframe.clientWidth > 0) this.bridge.setHostContext(this.context());
  }

  /** Gives the App a moment to clean up. */
  async teardown(): Promise<void> {
    if (!this.initialized) return;
    this.initialized = false;
    // The frame goes whether or not the App answers.
    await this.bridge.teardownResource({}, { timeout: TEARDOWN_TIMEOUT_MS }).catch(() => undefined);
  }

  /** Stops listening to the App. */
  close(): void {
    this.initialized = false;
    this.widthObserver.disconnect();
    void this.bridge.close();
  }

  private context() {
    const { item, theme, iframe } = this.options;
    return hostContext(item.call?.app?.tool as Tool, theme(), iframe.clientWidth);
  }

  private deliverCall(): void {
    const { item, onReady } = this.options;
    this.initialized = true;
    this.refreshContext();
    void this.bridge.sendToolInput({ arguments: item.call?.arguments ?? {} });
    void this.bridge.sendToolResult(item.call?.result as CallToolResult);
    onReady();
  }
}
