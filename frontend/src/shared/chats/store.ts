import { create } from "zustand";
import type { Approval, Attachment, Chat, Setup, SlashCommand, Snapshot } from "@/shared/api";
import type { Found } from "@/shared/found";

interface ChatState {
  /** Null until the list has loaded. */
  chats: Chat[] | null;
  chatsError: string;
  /** Empty for a new chat, which is stored only once something is sent. */
  activeId: string;
  /** The active chat; null while it loads and for a new chat. */
  snapshot: Snapshot | null;
  snapshotError: string;
  /** The open approvals of all chats. */
  waiting: Approval[];
  /** Unsent text, by chat id. */
  drafts: Record<string, string>;
  /** Unsent attachments, by chat id. */
  attachments: Record<string, Attachment[]>;
  /** What has been chosen for the new chat, before it is stored. */
  newSetup: Setup;
  /** What a search led to. */
  found: Found | null;
  /** The message whose version was last switched to. It is set together with the snapshot that has it. */
  switched: { itemId: number } | null;
  /** The chats whose turn ended while another was open. */
  unread: string[];
  /** The commands that a message may begin with, but for the servers' prompts. */
  slashCommands: SlashCommand[];
}

/** The chat list and the open chat. */
export const useChats = create<ChatState>(() => ({
  chats: null,
  chatsError: "",
  activeId: "",
  snapshot: null,
  snapshotError: "",
  waiting: [],
  drafts: {},
  attachments: {},
  newSetup: {},
  found: null,
  switched: null,
  unread: [],
  slashCommands: [],
}));
