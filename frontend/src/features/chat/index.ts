export { AppContexts } from "./AppContexts";
export { Approvals } from "./Approvals";
export { AttachButton } from "./AttachButton";
export { ChatList } from "./ChatList";
export { Composer } from "./Composer";
export { chatTitle } from "./chatTitle";
export { Queue } from "./Queue";
export {
  changeSetup,
  loadSnapshot,
  openChat,
  runTool,
  startDemo,
  switchServer,
  useChats,
  watchChats,
} from "./store";
export { Transcript } from "./Transcript";
export { useCanAnswer, useSetup } from "./useSetup";
