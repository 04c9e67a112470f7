import { Command, Radar, Settings, SquarePen } from "lucide-react";
import { type ComponentProps, lazy, Suspense } from "react";
import { ChatList } from "@/features/chatList";
import { usePins } from "@/shared/pins";
import type { SettingsTab } from "./SettingsDialog";
import { shortcutLabel } from "./shortcuts";

const PinList = lazy(() => import("@/features/pins/PinList"));

function SidebarButton({ shortcut, children, ...rest }: ComponentProps<"button"> & { shortcut?: string }) {
  return (
    <button
      type="button"
      className="group flex h-7.5 w-full items-center gap-2 rounded-md px-2 font-medium hover:bg-fill"
      {...rest}
    >
      {children}
      {shortcut && (
        <kbd className="invisible ml-auto font-sans text-xs font-normal text-faint group-hover:visible group-focus-visible:visible">
          {shortcutLabel(shortcut)}
        </kbd>
      )}
    </button>
  );
}

interface SidebarProps {
  onOpenPalette: () => void;
  onOpenChat: (id: string) => void;
  onOpenPin: (id: number) => void;
  onOpenDiscovered: () => void;
  onOpenSettings: (tab: SettingsTab) => void;
}

/** New chat, the pinned Apps, the chat list, Discovered and Settings. */
export function Sidebar({
  onOpenChat,
  onOpenPin,
  onOpenDiscovered,
  onOpenSettings,
  onOpenPalette,
}: SidebarProps) {
  const hasPins = usePins(({ pins, problem }) => pins.length > 0 || problem !== "");
  return (
    <aside className="flex h-full w-48 shrink-0 flex-col border-r border-line bg-panel min-[900px]:w-60">
      <div className="flex h-11 shrink-0 items-center px-2">
        <SidebarButton data-testid="new-chat" shortcut="N" onClick={() => onOpenChat("")}>
          <SquarePen className="text-soft" />
          New chat
        </SidebarButton>
      </div>
      <ChatList onOpen={onOpenChat}>
        <Suspense>{hasPins && <PinList onOpen={onOpenPin} />}</Suspense>
      </ChatList>
      <div className="border-t border-line p-2">
        <SidebarButton data-testid="open-palette" shortcut="K" onClick={onOpenPalette}>
          <Command className="text-soft" />
          Commands
        </SidebarButton>
        <SidebarButton data-testid="open-discovered" onClick={onOpenDiscovered}>
          <Radar className="text-soft" />
          Discovered
        </SidebarButton>
        <SidebarButton data-testid="open-settings" shortcut="," onClick={() => onOpenSettings("model")}>
          <Settings className="text-soft" />
          Settings
        </SidebarButton>
      </div>
    </aside>
  );
}
