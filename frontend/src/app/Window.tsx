import { lazy, Suspense, startTransition, useCallback, useEffect, useRef, useState } from "react";
import { teardownApps, useAppIsFullscreen } from "@/features/apps";
import { openChat, runTool, useChats } from "@/features/chat";
import { api, type Tool } from "@/shared/api";
import { ChatPane } from "./ChatPane";
import type { SettingsTab } from "./SettingsDialog";
import { Sidebar } from "./Sidebar";
import { shortcutKey } from "./shortcuts";

const SettingsDialog = lazy(() => import("./SettingsDialog"));
const ToolForm = lazy(() => import("@/features/servers/ToolForm"));

/** The whole window: the sidebar, the open chat and the dialogs over them. */
export function Window() {
  const composer = useRef<HTMLTextAreaElement>(null);
  const [settingsTab, setSettingsTab] = useState<SettingsTab>();
  const [tool, setTool] = useState<Tool>();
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
      if (id !== useChats.getState().activeId) void teardownApps().then(() => openChat(id));
      focusComposer();
    },
    [focusComposer],
  );

  useEffect(() => {
    focusComposer();
    void api.Ready();
  }, [focusComposer]);

  useEffect(() => {
    const handleShortcut = (event: KeyboardEvent) => {
      const key = shortcutKey(event);
      if (!key || document.querySelector("[role$=dialog]")) return;
      if (key === "n") showChat("");
      else if (key === ",") openSettings("model");
      else return;
      event.preventDefault();
    };
    window.addEventListener("keydown", handleShortcut);
    return () => window.removeEventListener("keydown", handleShortcut);
  }, [showChat, openSettings]);

  return (
    <div className="flex h-full">
      <div className={fullscreen ? "hidden" : "contents"}>
        <Sidebar onOpenChat={showChat} onOpenSettings={openSettings} />
      </div>
      <ChatPane
        composer={composer}
        focusComposer={focusComposer}
        onOpenSettings={openSettings}
        onPickTool={pickTool}
      />
      <Suspense>
        {settingsTab && <SettingsDialog initialTab={settingsTab} onClose={() => setSettingsTab(undefined)} />}
        {tool && (
          <ToolForm
            tool={tool}
            onRun={(json) => runTool(tool.catalogName, json)}
            onClose={() => setTool(undefined)}
          />
        )}
      </Suspense>
    </div>
  );
}
