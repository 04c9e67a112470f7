export { useAppIsFullscreen } from "./displayMode";
export { McpAppView } from "./McpAppView";
export { prepareApps } from "./prepare";
export { teardownApps } from "./useAppSession";
