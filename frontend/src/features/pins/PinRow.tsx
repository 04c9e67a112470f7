import { AppWindow, Hand } from "lucide-react";
import { type KeyboardEvent, lazy } from "react";
import type { Pin } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { askToUnpin } from "@/shared/pins";
import { SidebarRow } from "@/shared/ui";

const PinMenu = lazy(() => import("./PinMenu"));

interface PinRowProps {
  pin: Pin;
  active: boolean;
  tabStop: boolean;
  onOpen: () => void;
  onRename: (name: string) => void;
}

/** One pinned App of the sidebar, with its menu. Delete asks to unpin it. */
export function PinRow({ pin, active, tabStop, onOpen, onRename }: PinRowProps) {
  const asking = useChats(({ waiting }) => waiting.some(({ chatId }) => chatId === pin.scope));

  function handleKey(event: KeyboardEvent) {
    const deletes = event.key === "Delete" || (event.key === "Backspace" && event.metaKey);
    if (!deletes) return;
    askToUnpin(pin);
    event.preventDefault();
  }

  return (
    <SidebarRow<"unpin">
      kind="pin"
      title={pin.name}
      active={active}
      reveal
      tabStop={tabStop}
      menu={(onClosed) => <PinMenu onClosed={onClosed} />}
      onAction={() => askToUnpin(pin)}
      onRename={onRename}
      onClick={onOpen}
      onKeyDown={handleKey}
    >
      <AppWindow className="text-soft" />
      <span className="flex-1 truncate">{pin.name}</span>
      {asking && (
        <span role="img" aria-label="Waiting for your approval" data-signal="waiting">
          <Hand className="size-3.5 text-warning" />
        </span>
      )}
    </SidebarRow>
  );
}
