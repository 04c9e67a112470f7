import { Braces, FileText, Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useRef } from "react";
import type { Chat } from "@/shared/api";
import { shelfOf } from "@/shared/chats";
import { count } from "@/shared/count";
import { cx } from "@/shared/ui";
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
  const chosen = useRef<ChatAction>(undefined);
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
    <DropdownMenu.Root defaultOpen modal={false}>
      <DropdownMenu.Trigger aria-label="Chat actions" tabIndex={-1} className="absolute right-7 bottom-0" />
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          data-testid="chat-menu"
          align="start"
          sideOffset={2}
          collisionPadding={8}
          className="z-10 min-w-48 rounded-lg border border-edge bg-surface p-1 shadow-popover outline-none"
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            onClosed(chosen.current);
          }}
        >
          {(amount > 1 ? forSeveral : forOne).map(([action, label, Icon]) => (
            <DropdownMenu.Item
              key={action}
              data-testid={`chat-${action}`}
              className={cx(
                "flex h-7.5 cursor-default select-none items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-fill",
                action === "delete" && "text-danger",
              )}
              onSelect={() => {
                chosen.current = action;
              }}
            >
              <Icon className="size-3.5" />
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
