export { useAppIsFullscreen } from "./displayMode";
export { McpAppView } from "./McpAppView";
export { teardownApps } from "./useAppSession";
