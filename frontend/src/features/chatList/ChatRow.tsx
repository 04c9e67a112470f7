import { Check, Hand, SaveOff } from "lucide-react";
import { lazy, type MouseEvent, memo } from "react";
import { api, type Chat } from "@/shared/api";
import { chatTitle } from "@/shared/chats";
import { SidebarRow, Spinner } from "@/shared/ui";
import type { ChatAction } from "./ChatMenu";

const ChatMenu = lazy(() => import("./ChatMenu"));

/** What a row has to tell the user, the most urgent first. */
export type RowSignal = "waiting" | "running" | "unsaved" | "unread";

function Signal({ signal }: { signal: RowSignal }) {
  const label = {
    waiting: "Waiting for your approval",
    running: "Running",
    unsaved: "Not saved yet",
    unread: "New reply",
  }[signal];
  return (
    <span role="img" aria-label={label} data-signal={signal} className="flex w-3.5 shrink-0 justify-center">
      {signal === "waiting" && <Hand className="size-3.5 text-warning" />}
      {signal === "running" && <Spinner className="size-3 text-faint" />}
      {signal === "unsaved" && <SaveOff className="size-3.5 text-warning" />}
      {signal === "unread" && <span className="size-1.5 rounded-full bg-accent" />}
    </span>
  );
}

interface ChatRowProps {
  chat: Chat;
  active: boolean;
  tabStop: boolean;
  signal?: RowSignal;
  /** Undefined while no row is selected. */
  selected?: boolean;
  /** How many chats its menu is for. */
  amount: number;
  onClick: (chat: Chat, event: MouseEvent) => void;
  onChange: (chat: Chat, action: "move" | "delete") => void;
  onError: (cause: unknown) => void;
}

/** One chat of the list, with its menu. */
export const ChatRow = memo(function ChatRow({
  chat,
  active,
  tabStop,
  signal,
  selected,
  amount,
  onClick,
  onChange,
  onError,
}: ChatRowProps) {
  const title = chatTitle(chat);

  function perform(action: ChatAction) {
    if (action === "pin") api.PinChat(chat.id, !chat.pinned || Boolean(chat.shelf)).catch(onError);
    else if (action === "md" || action === "json") api.ExportChat(chat.id, action).catch(onError);
    else if (action === "move" || action === "delete") onChange(chat, action);
  }

  return (
    <SidebarRow<ChatAction>
      kind="chat"
      title={title}
      active={active}
      tabStop={tabStop}
      selected={selected}
      data-chat={chat.id}
      data-pinned={chat.pinned || undefined}
      menu={(onClosed) => <ChatMenu chat={chat} amount={amount} onClosed={onClosed} />}
      onAction={perform}
      onRename={(typed) => api.RenameChat(chat.id, typed).catch(onError)}
      onClick={(event) => {
        event.currentTarget.focus(); // Safari gives a clicked button no focus, and the list's keys need it.
        onClick(chat, event);
      }}
    >
      <span className="flex-1 truncate">{title}</span>
      {signal && <Signal signal={signal} />}
      {selected && <Check className="size-3.5 text-accent" />}
    </SidebarRow>
  );
});
