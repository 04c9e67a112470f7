import { Braces, FileText, Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import type { Chat } from "@/shared/api";
import { shelfOf } from "@/shared/chats";
import { count } from "@/shared/count";
import { RowMenu } from "@/shared/ui/RowMenu";
import { shelves } from "./shelves";

/** What can be done with a chat from the list. */
export type ChatAction = "rename" | "pin" | "md" | "json" | "move" | "delete";

interface ChatMenuProps {
  chat: Chat;
  /** How many chats the menu is for: the selected ones, if this is among them. */
  amount: number;
  /** Called once the menu has let go of the focus, with the choice if there was one. */
  onClosed: (action?: ChatAction) => void;
}

/** The open menu of a chat's row. */
export default function ChatMenu({ chat, amount, onClosed }: ChatMenuProps) {
  const pinned = chat.pinned && !chat.shelf;
  const { move } = shelves[shelfOf(chat)];
  const forSeveral = [
    ["move", `${move.label} (${amount.toLocaleString()})`, move.Icon],
    ["delete", `Delete ${count(amount, "chat")}`, Trash2],
  ] as const;
  const forOne = [
    ["rename", "Rename", Pencil],
    ["pin", pinned ? "Unpin" : "Pin", pinned ? PinOff : Pin],
    ["md", "Export as Markdown…", FileText],
    ["json", "Export as JSON…", Braces],
    ["move", move.label, move.Icon],
    ["delete", "Delete", Trash2],
  ] as const;
  return (
    <RowMenu<ChatAction>
      label="Chat actions"
      name="chat"
      items={amount > 1 ? forSeveral : forOne}
      onClosed={onClosed}
    />
  );
}
