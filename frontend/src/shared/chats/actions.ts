import { type Access, api } from "@/shared/api";
import { changeAttachments, setDraft } from "./drafts";
import { openChat } from "./load";
import { applySetup } from "./setup";
import { useChats } from "./store";

const { getState: get, setState: set } = useChats;

/** Acts on the open chat. A new chat is kept only if that succeeds. */
async function inOpenChat(start: (chatId: string) => Promise<void>): Promise<void> {
  const { activeId, newSetup } = get();
  if (activeId) return start(activeId);
  const { id } = await api.NewChat();
  try {
    await applySetup(id, newSetup);
    await start(id);
  } catch (error) {
    await api.DeleteChat(id);
    throw error;
  }
  set({ newSetup: {} });
  // The user may have opened another chat meanwhile.
  if (get().activeId) return;
  setDraft(id, get().drafts[""] ?? "");
  setDraft("", "");
  changeAttachments(id, () => get().attachments[""] ?? []);
  changeAttachments("", () => []);
  await openChat(id);
}

function isSlashCommand(text: string): boolean {
  const [firstWord] = text.trim().toLowerCase().split(/\s/, 1);
  return get().slashCommands.some(({ name }) => name === firstWord);
}

/** Sends the open chat's draft. If that fails the text comes back, ahead of anything typed since. */
export async function sendDraft(): Promise<void> {
  const { activeId, drafts } = get();
  const text = drafts[activeId] ?? "";
  // A command calls a tool and reaches no model, so the attachments wait for the next message.
  const sent = isSlashCommand(text) ? [] : (get().attachments[activeId] ?? []);
  setDraft(activeId, "");
  changeAttachments(activeId, (old) => old.slice(sent.length));
  try {
    await inOpenChat((id) => api.Send(id, text, sent));
  } catch (error) {
    setDraft(activeId, text + (get().drafts[activeId] ?? ""));
    changeAttachments(activeId, (old) => [...sent, ...old]);
    throw error;
  }
}

/** Calls a tool in the open chat. */
export function runTool(catalogName: string, argumentsJson: string): Promise<void> {
  return inOpenChat((id) => api.RunTool(id, catalogName, argumentsJson));
}

/** Switches a server on or off in the open chat. */
export function switchServer(name: string, on: boolean): Promise<void> {
  return inOpenChat((id) => api.SetServerInChat(id, name, on));
}

/** Says how far the open chat's commands reach. */
export function setConfinement(access: Access): Promise<void> {
  return inOpenChat((id) => api.SetConfinement(id, access));
}

/** Gives the open chat instructions of its own. */
export function setInstructions(text: string): Promise<void> {
  return inOpenChat((id) => api.SetChatInstructions(id, text));
}

/** Opens a new demo chat. */
export async function startDemo(): Promise<void> {
  const { id } = await api.StartDemo();
  await openChat(id);
}
