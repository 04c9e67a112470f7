import { teardownApps } from "@/features/apps";
import type { DiscoveredTab } from "@/features/discovery/DiscoveredDialog";
import { showInstructions } from "@/features/instructions/dialog";
import { openAddBox } from "@/shared/addBox";
import { api, type Chat, type Pin } from "@/shared/api";
import { shelfOf, startDemo, useChats } from "@/shared/chats";
import { askToUnpin, refreshPin, usePins } from "@/shared/pins";
import { saveSetting } from "@/shared/settings";
import type { SettingsTab } from "./SettingsDialog";

/** What commands may do to the window. */
export interface Controls {
  showChat: (id: string) => void;
  showPin: (id: number) => void;
  focusComposer: () => void;
  focusSearch: () => void;
  openSettings: (tab: SettingsTab) => void;
  openDiscovered: (tab: DiscoveredTab) => void;
  openPalette: () => void;
  toggleSidebar: () => void;
}

/** Something that the palette, a shortcut or the native menu (menu.go) can do. */
export interface Command {
  id: string;
  /** Pressed with Command or Control. */
  key?: string;
  label: string;
  /** Whether it may run while a dialog is open. */
  overDialogs?: boolean;
  run: (controls: Controls) => unknown;
}

function step({ showChat }: Controls, by: 1 | -1): void {
  const { chats, activeId } = useChats.getState();
  const shelf = shelfOf(chats?.find(({ id }) => id === activeId));
  const listed = (chats ?? [])
    .filter((chat) => shelfOf(chat) === shelf)
    .sort((a, b) => Number(b.pinned) - Number(a.pinned));
  const next = listed[listed.findIndex(({ id }) => id === activeId) + by];
  if (next) showChat(next.id);
}

function chatCommands({ id, pinned, running, shelf }: Chat): Command[] {
  const stop: Command = { id: "stop", key: ".", label: "Stop this turn", run: () => api.Stop(id) };
  return [
    ...(running ? [stop] : []),
    { id: "pin", label: pinned ? "Unpin this chat" : "Pin this chat", run: () => api.PinChat(id, !pinned) },
    shelf
      ? {
          id: "unarchive",
          label: shelf === "archive" ? "Unarchive this chat" : "Move this chat to the list",
          run: () => api.ShelveChat(id, ""),
        }
      : { id: "archive", label: "Archive this chat", run: () => api.ShelveChat(id, "archive") },
    { id: "export-md", label: "Export this chat as Markdown", run: () => api.ExportChat(id, "md") },
    { id: "export-json", label: "Export this chat as JSON", run: () => api.ExportChat(id, "json") },
  ];
}

function pinCommands(pin: Pin): Command[] {
  return [
    { id: "refresh-app", label: "Refresh this App", run: () => refreshPin(pin.id) },
    { id: "unpin-app", label: "Unpin this App", run: () => askToUnpin(pin) },
  ];
}

// These two need a chat on screen, if only a new one.
const compose: Command = {
  id: "compose",
  key: "l",
  label: "Write a message",
  run: (controls) => controls.focusComposer(),
};
const instructions: Command = {
  id: "instructions",
  label: "Instructions for this chat",
  run: () => showInstructions(true),
};

const settingsPages: [SettingsTab, string][] = [
  ["model", "Model and API key"],
  ["agents", "Agents"],
  ["instructions", "Standing instructions"],
  ["search", "Web search"],
  ["servers", "MCP servers"],
  ["discovery", "Discovery"],
  ["approvals", "Approvals"],
  ["skills", "Skills"],
  ["appearance", "Appearance"],
];

const discoveredPages: [DiscoveredTab, string][] = [
  ["directory", "Find and install servers"],
  ["check", "Check a site"],
  ["history", "Sites asked"],
];

/** The commands that make sense now. */
export function currentCommands(): Command[] {
  const chat = useChats.getState().snapshot?.chat;
  const { pins, openId } = usePins.getState();
  const pin = pins.find(({ id }) => id === openId);
  return [
    { id: "new-chat", key: "n", label: "New chat", run: (controls) => controls.showChat("") },
    { id: "search", key: "f", label: "Search chats", run: (controls) => controls.focusSearch() },
    ...(chat ? chatCommands(chat) : []),
    ...(pin ? pinCommands(pin) : [compose]),
    { id: "previous-chat", key: "[", label: "Previous chat", run: (controls) => step(controls, -1) },
    { id: "next-chat", key: "]", label: "Next chat", run: (controls) => step(controls, 1) },
    {
      id: "sidebar",
      key: "b",
      label: "Show or hide the sidebar",
      run: (controls) => controls.toggleSidebar(),
    },
    { id: "zoom-in", key: "+", label: "Zoom in", overDialogs: true, run: () => api.Zoom(1) },
    { id: "zoom-out", key: "-", label: "Zoom out", overDialogs: true, run: () => api.Zoom(-1) },
    { id: "zoom-reset", key: "0", label: "Zoom to actual size", overDialogs: true, run: () => api.Zoom(0) },
    { id: "palette", key: "k", label: "Command palette", run: (controls) => controls.openPalette() },
    ...(pin ? [] : [instructions]),
    { id: "add-server", label: "Add a server", run: () => openAddBox() },
    { id: "demo", label: "Try the demo", run: () => teardownApps().then(startDemo) },
    ...discoveredPages.map(
      ([tab, name]): Command => ({
        id: `discovered-${tab}`,
        label: `Discovered: ${name}`,
        run: (controls) => controls.openDiscovered(tab),
      }),
    ),
    { id: "settings", key: ",", label: "Settings", run: (controls) => controls.openSettings("model") },
    ...settingsPages.map(
      ([tab, name]): Command => ({
        id: `settings-${tab}`,
        label: `Settings: ${name}`,
        run: (controls) => controls.openSettings(tab),
      }),
    ),
    ...["Light", "Dark", "System"].map((name) => ({
      id: `theme-${name}`,
      label: `Theme: ${name}`,
      run: () => saveSetting("theme", name.toLowerCase()),
    })),
  ];
}
