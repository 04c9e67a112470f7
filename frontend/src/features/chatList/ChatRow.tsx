import { Check, Ellipsis, Hand, SaveOff } from "lucide-react";
import {
  type KeyboardEvent,
  lazy,
  type MouseEvent,
  memo,
  Suspense,
  startTransition,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { api, type Chat } from "@/shared/api";
import { chatTitle } from "@/shared/chats";
import { cx, IconButton, Spinner } from "@/shared/ui";
import { TitleField } from "@/shared/ui/TitleField";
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

/** One chat of the list, with its menu. F2 renames it. */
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
  const [mode, setMode] = useState<"menu" | "rename">();
  // An icon in each of many rows takes megabytes, so a row gets its own once it could be seen.
  const [visited, setVisited] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const title = chatTitle(chat);
  const openMenu = () => startTransition(() => setMode("menu"));

  function perform(action?: ChatAction) {
    setMode(action === "rename" ? action : undefined);
    // A click elsewhere closes the menu too, and keeps the focus that it took.
    if (document.activeElement === document.body) button.current?.focus();
    if (action === "pin") api.PinChat(chat.id, !chat.pinned || Boolean(chat.shelf)).catch(onError);
    else if (action === "md" || action === "json") api.ExportChat(chat.id, action).catch(onError);
    else if (action === "move" || action === "delete") onChange(chat, action);
  }

  function rename(typed: string, byKey: boolean) {
    if (typed && typed !== title) api.RenameChat(chat.id, typed).catch(onError);
    if (!byKey) return setMode(undefined);
    flushSync(() => setMode(undefined));
    button.current?.focus();
  }

  function handleKey(event: KeyboardEvent) {
    if (event.key !== "F2") return;
    setMode("rename");
    event.preventDefault();
  }

  if (mode === "rename") {
    return (
      <li>
        <TitleField title={title} onDone={rename} />
      </li>
    );
  }
  return (
    <li
      className={cx(
        "group relative flex rounded-md",
        selected && "bg-accent/12 text-ink",
        !selected && (active || mode ? "bg-fill text-ink" : "text-soft hover:bg-fill/60"),
      )}
      onPointerEnter={() => setVisited(true)}
      onFocus={() => setVisited(true)}
    >
      <button
        ref={button}
        type="button"
        data-testid="chat-row"
        data-stop
        data-chat={chat.id}
        aria-pressed={selected}
        data-pinned={chat.pinned || undefined}
        aria-current={active ? "page" : undefined}
        tabIndex={tabStop ? 0 : -1}
        title={title}
        className="flex h-7.5 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left focus-visible:-outline-offset-2"
        onClick={(event) => {
          event.currentTarget.focus(); // Safari gives a clicked button no focus, and the list's keys need it.
          onClick(chat, event);
        }}
        onKeyDown={handleKey}
        onContextMenu={(event) => {
          event.preventDefault();
          openMenu();
        }}
      >
        <span className="flex-1 truncate">{title}</span>
        {signal && <Signal signal={signal} />}
        {selected && <Check className="size-3.5 text-accent" />}
      </button>
      <div
        className={cx("flex overflow-hidden group-focus-within:w-auto group-hover:w-auto", !mode && "w-0")}
      >
        <IconButton
          label={`Actions for ${title}`}
          data-testid="chat-actions"
          aria-haspopup="menu"
          aria-expanded={mode === "menu"}
          tabIndex={tabStop ? 0 : -1}
          className="focus-visible:-outline-offset-2"
          onClick={openMenu}
        >
          {visited && <Ellipsis className="size-3.5" />}
        </IconButton>
      </div>
      <Suspense>{mode === "menu" && <ChatMenu chat={chat} amount={amount} onClosed={perform} />}</Suspense>
    </li>
  );
});
