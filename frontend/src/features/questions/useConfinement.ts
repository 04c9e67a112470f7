import { useCallback } from "react";
import { api, type Confinement } from "@/shared/api";
import { useChats, useSetup } from "@/shared/chats";
import { useData } from "@/shared/useData";

const off: Confinement = { on: false, network: false };

/** The open chat's confinement, and the folder that it is or would be for: "" if there can be none. */
export function useConfinement(): Confinement & { folder: string } {
  const chatId = useChats((state) => state.activeId);
  const setup = useSetup();
  const folder = setup.agent ? "" : (setup.folder ?? "");
  const read = useCallback(
    async () => ({ chatId, folder, confinement: chatId && folder ? await api.Confinement(chatId) : off }),
    [chatId, folder],
  );
  const { data } = useData(read, "servers");
  const isCurrent = data?.chatId === chatId && data.folder === folder;
  return { ...(isCurrent ? data.confinement : off), folder };
}
