import {
  lazy,
  Suspense,
  startTransition,
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { teardownApps, useAppIsFullscreen } from "@/features/apps";
import type { DiscoveredTab } from "@/features/discovery/DiscoveredDialog";
import { closeAddBox, openAddBox, useAddBox } from "@/shared/addBox";
import { api, type Tool } from "@/shared/api";
import { onLinks, onShowChat } from "@/shared/api/window";
import { openChat, runTool, useChats } from "@/shared/chats";
import { isPinScope } from "@/shared/pinIds";
import { openPin, pinOfScope, usePins, watchPins } from "@/shared/pins";
import { Button, Callout } from "@/shared/ui";
import { ChatPane } from "./ChatPane";
import type { Controls } from "./commands";
import { KeptFormsProblem } from "./KeptFormsProblem";
import type { SettingsTab } from "./SettingsDialog";
import { Sidebar } from "./Sidebar";
import { useCommandRunner } from "./useCommandRunner";
import { useSidebarHidden } from "./useSidebarHidden";

const DiscoveredDialog = lazy(() => import("@/features/discovery/DiscoveredDialog"));
const ImportDialog = lazy(() => import("@/features/servers/ImportDialog"));
const Palette = lazy(() => import("./Palette"));
const PinPane = lazy(() => import("./PinPane"));
const SettingsDialog = lazy(() => import("./SettingsDialog"));
const ToolForm = lazy(() => import("@/features/servers/ToolForm"));
const UnpinDialog = lazy(() => import("@/features/pins/UnpinDialog"));

/** The whole window: the sidebar, the open chat or pinned App, and the dialogs over them. */
export function Window() {
  const composer = useRef<HTMLTextAreaElement>(null);
  const [settingsTab, setSettingsTab] = useState<SettingsTab>();
  const [discoveredTab, setDiscoveredTab] = useState<DiscoveredTab>();
  const [tool, setTool] = useState<Tool>();
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [sidebarHidden, setSidebarHidden] = useSidebarHidden();
  const adding = useAddBox(({ waiting }) => waiting[0]);
  const pinIsOpen = usePins(({ openId }) => openId !== 0);
  const unpinning = usePins((state) => state.unpinning);
  const fullscreen = useAppIsFullscreen();

  const focusComposer = useCallback(() => composer.current?.focus(), []);
  // As transitions, dialogs appear as soon as their code has loaded; a fallback would hold them back.
  const openSettings = useCallback((tab: SettingsTab) => startTransition(() => setSettingsTab(tab)), []);
  const pickTool = useCallback(
    (picked: Tool) => {
      // The form hands the focus back to where it was.
      focusComposer();
      startTransition(() => setTool(picked));
    },
    [focusComposer],
  );
  const showChat = useCallback(
    (id: string) => {
      // A frame that has been removed cannot hear that it is closing, so Apps are told first.
      if (id !== useChats.getState().activeId || usePins.getState().openId) {
        void teardownApps().then(() => {
          openPin(0);
          return openChat(id);
        });
      }
      focusComposer();
    },
    [focusComposer],
  );
  const showPin = useCallback((id: number) => {
    if (id !== usePins.getState().openId) void teardownApps().then(() => openPin(id));
  }, []);

  // Before the first paint, so that no key pressed from here on is lost.
  useLayoutEffect(() => {
    focusComposer();
    void api.Ready();
  }, [focusComposer]);

  useEffect(watchPins, []);
  // The composer comes back as a pinned App leaves.
  useEffect(() => {
    if (!pinIsOpen) focusComposer();
  }, [pinIsOpen, focusComposer]);

  useEffect(() => {
    return onShowChat((id) => {
      const pin = pinOfScope(id);
      if (pin) showPin(pin.id);
      else if (!isPinScope(id)) showChat(id);
    });
  }, [showChat, showPin]);

  useEffect(() => {
    async function previewLinks() {
      for (const link of await api.TakeLinks()) openAddBox(link);
    }
    void previewLinks();
    return onLinks(previewLinks);
  }, []);

  const controls = useMemo<Controls>(
    () => ({
      showChat,
      showPin,
      focusComposer,
      openSettings,
      openDiscovered: (tab) => startTransition(() => setDiscoveredTab(tab)),
      openPalette: () => startTransition(() => setPaletteOpen(true)),
      toggleSidebar: () => {
        setSidebarHidden((hidden) => !hidden);
        focusComposer();
      },
      focusSearch: () => {
        flushSync(() => setSidebarHidden(false));
        document.getElementById("chat-search")?.focus();
      },
    }),
    [showChat, showPin, focusComposer, openSettings, setSidebarHidden],
  );
  const { run, error, clearError } = useCommandRunner(controls);

  // The sidebar and the pane state their own height. WebKit repaints a stretched box whenever anything in it changes.
  return (
    <div className="flex h-full">
      <div className={fullscreen || sidebarHidden ? "hidden" : "contents"}>
        <Sidebar
          onOpenChat={showChat}
          onOpenPin={showPin}
          onOpenDiscovered={() => controls.openDiscovered("directory")}
          onOpenSettings={openSettings}
          onOpenPalette={controls.openPalette}
        />
      </div>
      {pinIsOpen ? (
        <Suspense>
          <PinPane onOpenChat={showChat} />
        </Suspense>
      ) : (
        <ChatPane
          composer={composer}
          focusComposer={focusComposer}
          onOpenSettings={openSettings}
          onPickTool={pickTool}
        />
      )}
      {error && (
        <div className="fixed top-14 right-4 z-10 flex max-w-sm flex-col items-end gap-2 rounded-lg border border-edge bg-surface p-2 shadow-popover">
          <Callout tone="danger">{error}</Callout>
          <Button onClick={clearError}>Dismiss</Button>
        </div>
      )}
      <KeptFormsProblem />
      <Suspense>
        {paletteOpen && <Palette onRun={run} onClose={() => flushSync(() => setPaletteOpen(false))} />}
        {settingsTab && <SettingsDialog initialTab={settingsTab} onClose={() => setSettingsTab(undefined)} />}
        {discoveredTab && (
          <DiscoveredDialog initialTab={discoveredTab} onClose={() => setDiscoveredTab(undefined)} />
        )}
        {unpinning && <UnpinDialog pin={unpinning} />}
        {tool && (
          <ToolForm
            tool={tool}
            onRun={(json) => runTool(tool.catalogName, json)}
            onClose={() => setTool(undefined)}
          />
        )}
      </Suspense>
      <Suspense>
        {adding !== undefined && <ImportDialog key={adding} initialText={adding} onClose={closeAddBox} />}
      </Suspense>
    </div>
  );
}
