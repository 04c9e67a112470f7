import { AppWindow, Ellipsis, Hand } from "lucide-react";
import { type KeyboardEvent, lazy, Suspense, startTransition, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Pin } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { askToUnpin } from "@/shared/pins";
import { cx, IconButton } from "@/shared/ui";
import { TitleField } from "@/shared/ui/TitleField";
import type { PinAction } from "./PinMenu";

const PinMenu = lazy(() => import("./PinMenu"));

interface PinRowProps {
  pin: Pin;
  active: boolean;
  tabStop: boolean;
  onOpen: () => void;
  onRename: (name: string) => void;
}

/** One pinned App of the sidebar, with its menu. F2 renames it, and Delete asks to unpin it. */
export function PinRow({ pin, active, tabStop, onOpen, onRename }: PinRowProps) {
  const [mode, setMode] = useState<"menu" | "rename">();
  const button = useRef<HTMLButtonElement>(null);
  const asking = useChats(({ waiting }) => waiting.some(({ chatId }) => chatId === pin.scope));
  const openMenu = () => startTransition(() => setMode("menu"));
  useEffect(() => {
    if (active) button.current?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function perform(action?: PinAction) {
    setMode(action === "rename" ? action : undefined);
    // A click elsewhere closes the menu too, and keeps the focus that it took.
    if (document.activeElement === document.body) button.current?.focus();
    if (action === "unpin") askToUnpin(pin);
  }

  function rename(typed: string, byKey: boolean) {
    if (typed && typed !== pin.name) onRename(typed);
    if (!byKey) return setMode(undefined);
    flushSync(() => setMode(undefined));
    button.current?.focus();
  }

  function handleKey(event: KeyboardEvent) {
    if (event.key === "F2") perform("rename");
    else if (event.key === "Delete" || (event.key === "Backspace" && event.metaKey)) perform("unpin");
    else return;
    event.preventDefault();
  }

  if (mode === "rename") {
    return (
      <li>
        <TitleField title={pin.name} onDone={rename} />
      </li>
    );
  }
  return (
    <li
      className={cx(
        "group relative flex rounded-md",
        active || mode ? "bg-fill text-ink" : "text-soft hover:bg-fill/60",
      )}
    >
      <button
        ref={button}
        type="button"
        data-testid="pin-row"
        data-stop
        aria-current={active ? "page" : undefined}
        tabIndex={tabStop ? 0 : -1}
        title={pin.name}
        className="flex h-7.5 min-w-0 flex-1 items-center gap-2 rounded-md px-2 text-left focus-visible:-outline-offset-2"
        onClick={onOpen}
        onKeyDown={handleKey}
        onContextMenu={(event) => {
          event.preventDefault();
          openMenu();
        }}
      >
        <AppWindow className="text-soft" />
        <span className="flex-1 truncate">{pin.name}</span>
        {asking && (
          <span role="img" aria-label="Waiting for your approval" data-signal="waiting">
            <Hand className="size-3.5 text-warning" />
          </span>
        )}
      </button>
      <div
        className={cx("flex overflow-hidden group-focus-within:w-auto group-hover:w-auto", !mode && "w-0")}
      >
        <IconButton
          label={`Actions for ${pin.name}`}
          data-testid="pin-actions"
          aria-haspopup="menu"
          aria-expanded={mode === "menu"}
          tabIndex={tabStop ? 0 : -1}
          className="focus-visible:-outline-offset-2"
          onClick={openMenu}
        >
          <Ellipsis className="size-3.5" />
        </IconButton>
      </div>
      <Suspense>{mode === "menu" && <PinMenu onClosed={perform} />}</Suspense>
    </li>
  );
}
