import { type Attachment, api } from "@/shared/api";
import { draftSaver } from "./draftSaver";
import { idOf, readStored, store } from "./keptForms";
import { useChats } from "./store";

const { getState: get, setState: set } = useChats;
const saveDraft = draftSaver(api.SaveDraft);

/** Reads the stored drafts. A draft that the page already has is newer, and stays. */
export async function loadDrafts(): Promise<void> {
  const stored = await api.Drafts();
  set(({ drafts }) => ({ drafts: { ...stored, ...drafts } }));
}

/** Keeps a chat's unsent text. */
export function setDraft(chatId: string, text: string): void {
  set(({ drafts }) => ({ drafts: { ...drafts, [chatId]: text } }));
  saveDraft(chatId, text);
}

const attachmentsId = (chatId: string) => idOf({ chatId, key: "attachments" });
const restorations = new Map<string, Promise<void>>();

function setAttachments(chatId: string, change: (old: Attachment[]) => Attachment[]): void {
  set(({ attachments }) => ({
    attachments: { ...attachments, [chatId]: change(attachments[chatId] ?? []) },
  }));
}

/** Reads, once for each chat, the attachments that an earlier run left unsent. They can be large. */
export function restoreAttachments(chatId: string): Promise<void> {
  const restoration =
    restorations.get(chatId) ??
    readStored<Attachment[]>(attachmentsId(chatId)).then((stored) => {
      if (stored) setAttachments(chatId, (since) => [...stored, ...since]);
    });
  restorations.set(chatId, restoration);
  return restoration;
}

/** Changes a chat's unsent attachments, and keeps them. */
export function changeAttachments(chatId: string, change: (old: Attachment[]) => Attachment[]): void {
  const hadAny = Boolean(get().attachments[chatId]?.length);
  setAttachments(chatId, change);
  if (!hadAny && !get().attachments[chatId]?.length) return;
  void restoreAttachments(chatId).then(() => {
    const now = get().attachments[chatId];
    store(attachmentsId(chatId), { value: now?.length ? now : undefined, secret: false });
  });
}
