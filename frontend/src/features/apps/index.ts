export { McpAppView } from "./McpAppView";
export { teardownApps } from "./useAppSession";
