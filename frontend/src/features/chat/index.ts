export { Approvals } from "./Approvals";
export { ChatList, chatTitle } from "./ChatList";
export { Composer } from "./Composer";
export { loadSnapshot, openChat, runTool, startDemo, useChats, watchChats } from "./store";
export { Transcript } from "./Transcript";
