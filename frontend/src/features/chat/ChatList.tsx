import { Hand, Trash2 } from "lucide-react";
import { type KeyboardEvent, lazy, memo, Suspense, useState } from "react";
import { api, type Chat } from "@/shared/api";
import { Button, Callout, cx, IconButton } from "@/shared/ui";
import { loadChats, useChats } from "./store";

const ConfirmDialog = lazy(() => import("@/shared/ui/ConfirmDialog"));

// Start-up must not slow down as chats pile up.
const pageSize = 100;

/** What to call a chat, also before it has a title. */
export function chatTitle(chat: Chat | undefined): string {
  return chat?.title || "New chat";
}

interface ChatRowProps {
  chat: Chat;
  active: boolean;
  tabStop: boolean;
  waiting: boolean;
  onOpen: (id: string) => void;
  onDelete: (chat: Chat) => void;
}

const ChatRow = memo(function ChatRow({ chat, active, tabStop, waiting, onOpen, onDelete }: ChatRowProps) {
  const title = chatTitle(chat);

  function handleKey(event: KeyboardEvent<HTMLButtonElement>) {
    const row = event.currentTarget.parentElement;
    if (event.key === "ArrowDown") row?.nextElementSibling?.querySelector("button")?.focus();
    else if (event.key === "ArrowUp") row?.previousElementSibling?.querySelector("button")?.focus();
    else if (event.key === "Delete" || event.key === "Backspace") onDelete(chat);
    else return;
    event.preventDefault();
  }

  return (
    <li className={cx("group flex rounded-md", active ? "bg-fill text-ink" : "text-soft hover:bg-fill/60")}>
      <button
        type="button"
        data-testid="chat-row"
        aria-current={active ? "page" : undefined}
        tabIndex={tabStop ? 0 : -1}
        title={title}
        className="flex h-7.5 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left focus-visible:-outline-offset-2"
        onClick={() => onOpen(chat.id)}
        onKeyDown={handleKey}
      >
        <span className="flex-1 truncate">{title}</span>
        {waiting && (
          <Hand role="img" aria-label="Waiting for your approval" className="size-3.5 text-warning" />
        )}
        {chat.running && !waiting && (
          <span role="img" aria-label="Running" className="mx-1 size-1.5 shrink-0 rounded-full bg-accent" />
        )}
      </button>
      <div className="w-0 overflow-hidden group-hover:w-auto group-has-focus-visible:w-auto">
        <IconButton
          label={`Delete ${title}`}
          data-testid="delete-chat"
          tabIndex={tabStop ? 0 : -1}
          className="focus-visible:-outline-offset-2"
          onClick={() => onDelete(chat)}
        >
          <Trash2 className="size-3.5" />
        </IconButton>
      </div>
    </li>
  );
});

/** The chats, newest first. The list is one Tab stop; the arrow keys move within it. */
export function ChatList({ onOpen }: { onOpen: (id: string) => void }) {
  const chats = useChats((state) => state.chats);
  const error = useChats((state) => state.chatsError);
  const activeId = useChats((state) => state.activeId);
  const waiting = useChats((state) => state.waiting);
  const [limit, setLimit] = useState(pageSize);
  const [doomed, setDoomed] = useState<Chat>();
  const shown = chats?.slice(0, limit) ?? [];
  const tabStop = shown.find(({ id }) => id === activeId) ?? shown[0];

  return (
    <nav aria-label="Chats" className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
      <h2 className="px-2 pt-3 pb-1 text-xs font-medium text-faint">Chats</h2>
      {error && (
        <Callout tone="danger">
          <p>{error}</p>
          <Button className="mt-2" onClick={loadChats}>
            Try again
          </Button>
        </Callout>
      )}
      {chats?.length === 0 && <p className="px-2 py-1 text-faint">No chats yet.</p>}
      <ul className="flex flex-col gap-px">
        {shown.map((chat) => (
          <ChatRow
            key={chat.id}
            chat={chat}
            active={chat.id === activeId}
            tabStop={chat === tabStop}
            waiting={waiting.some(({ chatId }) => chatId === chat.id)}
            onOpen={onOpen}
            onDelete={setDoomed}
          />
        ))}
      </ul>
      {chats && chats.length > limit && (
        <Button variant="ghost" className="w-full" onClick={() => setLimit(limit + pageSize)}>
          Show older chats
        </Button>
      )}
      <Suspense>
        {doomed && (
          <ConfirmDialog
            title="Delete this chat?"
            description={`“${chatTitle(doomed)}” and its messages will be gone for good.`}
            verb="Delete"
            onConfirm={() => api.DeleteChat(doomed.id)}
            onClose={() => setDoomed(undefined)}
          />
        )}
      </Suspense>
    </nav>
  );
}
