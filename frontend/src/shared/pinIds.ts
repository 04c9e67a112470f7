/** Whether an App is a pinned one, and not that of a call in a transcript. */
export const isPinnedApp = (appId: number) => appId < 0;

/** Whether the chat id of a question or a grant is that of a pinned App. */
export const isPinScope = (chatId: string) => chatId.startsWith("pin:");
