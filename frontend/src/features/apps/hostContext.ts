import type { Tool } from "@modelcontextprotocol/client";
import type {
  McpUiDisplayMode,
  McpUiHostContext,
  McpUiStyles,
  McpUiStyleVariableKey,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { Item } from "@/shared/api";
import { rounded } from "@/shared/exact";
import { displayModes } from "./displayMode";
import { MAX_HEIGHT } from "./height";

const tones = ["primary", "secondary", "inverse", "info", "danger", "success", "warning"] as const;
const shades = [...tones, "tertiary", "ghost", "disabled"] as const;
const sizes = ["xs", "sm", "md", "lg"] as const;

function join<A extends string, B extends string>(heads: readonly A[], tails: readonly B[]) {
  return heads.flatMap((head) => tails.map((tail) => `${head}-${tail}` as const));
}

/** The style variables of MCP Apps. One unknown name would fail an App's handshake. */
export const styleVariables: readonly McpUiStyleVariableKey[] = [
  ...join(["--color-background", "--color-text", "--color-border"], shades),
  ...join(["--color-ring"], tones),
  ...join(["--font"], ["sans", "mono"]),
  ...join(["--font-weight"], ["normal", "medium", "semibold", "bold"]),
  ...join(join(["--font-text"], sizes), ["size", "line-height"]),
  ...join(join(["--font-heading"], [...sizes, "xl", "2xl", "3xl"]), ["size", "line-height"]),
  ...join(["--border-radius"], [...sizes, "xl", "full"]),
  "--border-width-regular",
  ...join(["--shadow"], ["hairline", "sm", "md", "lg"]),
];

function readTokens(): McpUiStyles {
  const tokens = getComputedStyle(document.documentElement);
  const entries = styleVariables.map((name) => [name, tokens.getPropertyValue(name).trim()]);
  return Object.fromEntries(entries) as McpUiStyles;
}

/** What an App is told about its surroundings, as they are now. */
export function hostContext(item: Item, mode: McpUiDisplayMode, iframe: HTMLIFrameElement): McpUiHostContext {
  const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { clientWidth: width, clientHeight: height } = iframe;
  return {
    toolInfo: { id: item.id, tool: rounded(item.call?.app?.tool) as Tool },
    theme: document.documentElement.dataset.theme === "dark" ? "dark" : "light",
    styles: { variables: readTokens() },
    displayMode: mode,
    availableDisplayModes: displayModes(item.id),
    // Inline, the current height is left out: an App that answered it with a new one would never settle.
    containerDimensions: mode === "inline" ? { width, maxHeight: MAX_HEIGHT } : { width, height },
    // Nothing of the window lies over an App.
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
    locale,
    timeZone,
    userAgent: "Dowser",
    platform: "desktop",
    deviceCapabilities: {
      touch: navigator.maxTouchPoints > 0,
      hover: matchMedia("(hover: hover)").matches,
    },
  };
}
