import { useCallback } from "react";
import { api, type ChatModel } from "@/shared/api";
import { useChats, useSetup } from "@/shared/chats";
import { useData } from "@/shared/useData";

/** The model that would answer in the open chat. It has no name if there is none, and is undefined at first. */
export function useChatModel(): ChatModel | undefined {
  const chatId = useChats((state) => state.activeId);
  const { builtIn } = useSetup();
  const stored = JSON.stringify(builtIn);
  const { data } = useData(
    // The answer changes with what the chat has stored.
    useCallback(() => api.ChatModel(chatId), [chatId, stored]),
    "settings",
  );
  return !chatId && builtIn ? { ...builtIn, providerName: builtIn.provider } : data;
}
