import { api, type Setup } from "@/shared/api";
import { useChats } from "./store";

const { getState: get, setState: set } = useChats;

/** Models, efforts and modes belong to one agent, so a change of agent clears them. */
const noChoices: Setup = { model: undefined, effort: undefined, mode: undefined };

/** Forgets the model, effort and mode that were chosen for the new chat. */
export function clearNewChatChoices(): void {
  set({ newSetup: { ...get().newSetup, ...noChoices } });
}

/** Stores the parts of a setup that are given. */
export async function applySetup(
  chatId: string,
  { agent, folder, builtIn, ...chosen }: Setup,
): Promise<void> {
  if (agent !== undefined) await api.SetChatAgent(chatId, agent);
  if (folder !== undefined) await api.SetChatFolder(chatId, folder);
  if (builtIn !== undefined) await api.SetChatModel(chatId, builtIn);
  // The model decides which efforts there are.
  for (const kind of ["model", "effort", "mode"] as const) {
    const id = chosen[kind];
    if (id !== undefined) await api.SetChatChoice(chatId, kind, id);
  }
}

/** Changes the open chat's agent, its folder, its model or one of its choices. */
export async function changeSetup(change: Setup): Promise<void> {
  const { activeId, newSetup } = get();
  if (activeId) return applySetup(activeId, change);
  const kept = { ...newSetup };
  if (change.agent !== undefined && change.agent !== newSetup.agent) Object.assign(kept, noChoices);
  if (change.model !== undefined) kept.effort = undefined;
  set({ newSetup: { ...kept, ...change } });
}
