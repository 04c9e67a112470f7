// The state of the chat list and the open chat, which several features read and change.
export { runTool, sendDraft, setConfinement, setInstructions, startDemo, switchServer } from "./actions";
export { chatTitle } from "./chatTitle";
export { changeAttachments, restoreAttachments, setDraft } from "./drafts";
export { useKeptForms } from "./keptForms";
export { lastNews } from "./lastNews";
export { loadChats, loadEarlier, loadSnapshot, openChat, showMessage } from "./load";
export { isFinal } from "./reducer";
export { changeSetup } from "./setup";
export { shelfNotes, shelfOf } from "./shelf";
export { useChats } from "./store";
export { keepDraft, useDraft } from "./useDraft";
export { useCanAnswer, useSetup } from "./useSetup";
export { watchChats } from "./watch";
