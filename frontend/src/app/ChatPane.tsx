import { lazy, type RefObject } from "react";
import { AgentButton } from "@/features/agents/AgentButton";
import { McpAppView, useAppIsFullscreen } from "@/features/apps";
import { AppContexts, Composer, Queue, ResourceButton } from "@/features/composer";
import { Nudges, SilenceHint } from "@/features/discovery";
import { FileViewer, FolderButton } from "@/features/folder";
import { InstructionsButton } from "@/features/instructions/InstructionsButton";
import { ModelButton, ModelProblem } from "@/features/models/ModelButton";
import { TokenUse } from "@/features/models/TokenUse";
import { Approvals, ConfinementButton } from "@/features/questions";
import { ToolsButton } from "@/features/servers/ToolsButton";
import { ModelPickerContext, Transcript, UnsavedBanner } from "@/features/transcript";
import type { Item, Tool } from "@/shared/api";
import { changeSetup, chatTitle, loadSnapshot, switchServer, useChats, useSetup } from "@/shared/chats";
import { useSettings } from "@/shared/settings";
import { SignInWait } from "@/shared/signIn";
import { Badge, Button, Callout } from "@/shared/ui";
import { DemoStart } from "./DemoStart";
import type { SettingsTab } from "./SettingsDialog";
import { Welcome } from "./Welcome";

const ModelPicker = lazy(() => import("@/features/models/ModelPicker"));

interface ChatPaneProps {
  composer: RefObject<HTMLTextAreaElement | null>;
  focusComposer: () => void;
  onOpenSettings: (tab: SettingsTab) => void;
  onPickTool: (tool: Tool) => void;
}

function AppView({ item }: { item: Item }) {
  const state = useChats(({ snapshot }) => snapshot?.appStates.find(({ app }) => app.itemId === item.id));
  return <McpAppView item={item} state={state} />;
}

function Content({ focusComposer, onOpenSettings }: Pick<ChatPaneProps, "focusComposer" | "onOpenSettings">) {
  const activeId = useChats((state) => state.activeId);
  const snapshot = useChats((state) => state.snapshot);
  const error = useChats((state) => state.snapshotError);

  if (error) {
    return (
      <div className="column flex h-full flex-col items-center justify-center gap-3">
        <Callout tone="danger">This chat cannot be opened. {error}</Callout>
        <Button onClick={loadSnapshot}>Try again</Button>
      </div>
    );
  }
  if (activeId && !snapshot) {
    return (
      <p role="status" className="appear-late flex h-full items-center justify-center text-faint">
        Opening the chat…
      </p>
    );
  }
  if (snapshot && (snapshot.items.length > 0 || snapshot.chat.running)) {
    return (
      <ModelPickerContext value={ModelPicker}>
        <Transcript key={activeId} items={snapshot.items} running={snapshot.chat.running} AppView={AppView} />
      </ModelPickerContext>
    );
  }
  if (snapshot?.demoUrl) return <DemoStart chatId={activeId} url={snapshot.demoUrl} onSent={focusComposer} />;
  return <Welcome onSetUpModel={() => onOpenSettings("model")} />;
}

/** The open chat: its transcript, then nudges and approvals, then the composer. */
export function ChatPane({ composer, focusComposer, onOpenSettings, onPickTool }: ChatPaneProps) {
  const activeId = useChats((state) => state.activeId);
  const chat = useChats(
    (state) => state.snapshot?.chat ?? state.chats?.find(({ id }) => id === state.activeId),
  );
  const nudges = useChats((state) => state.snapshot?.nudges);
  const setup = useSetup();
  const fullscreen = useAppIsFullscreen();
  const settingsProblem = useSettings((view) => view?.problem);

  return (
    // Whatever does not fit leaves by the top, so that Send and Stop stay.
    <main className="flex h-full min-w-0 flex-1 flex-col justify-end">
      <header className="flex h-11 shrink-0 items-center gap-2 border-b border-line px-5">
        <h1 className="flex-1 truncate font-medium">{chatTitle(chat)}</h1>
        {!chat?.demo && <TokenUse usage={chat?.setup.usage} />}
        <ConfinementButton />
        <InstructionsButton onOpenSettings={() => onOpenSettings("instructions")} />
        {chat?.demo && (
          <span className="ml-auto flex shrink-0 items-center gap-2 text-xs text-faint">
            <span className="max-[899px]:hidden">Its site runs on this computer</span>
            <Badge tone="accent">Demo</Badge>
          </span>
        )}
      </header>
      {settingsProblem && (
        <div className="column pt-3">
          <Callout tone="warning">Check your settings: {settingsProblem}</Callout>
        </div>
      )}
      {chat?.unsaved && <UnsavedBanner cause={chat.unsaved} />}
      <div className="min-h-22 flex-1 basis-0 overflow-hidden [@media(400px<=height<600px)]:min-h-12 [@media(height<400px)]:min-h-0">
        <Content focusComposer={focusComposer} onOpenSettings={onOpenSettings} />
      </div>
      {activeId && (
        <SilenceHint
          key={`hint-${activeId}`}
          chatId={activeId}
          running={chat?.running ?? false}
          onSettled={focusComposer}
        />
      )}
      {/* Nudges can wait, and in a small window they would leave a full-screen App no room. */}
      <div className={fullscreen ? "hidden" : "contents"}>
        <Nudges
          key={activeId}
          running={chat?.running ?? false}
          nudges={nudges ?? []}
          onPickTool={onPickTool}
          onSettled={focusComposer}
        />
      </div>
      {/* The nudges give up all their room before these begin to scroll. */}
      <div data-testid="cards" className="peer column min-h-0 overflow-y-auto">
        <div className="mb-2 grid gap-2 empty:hidden">
          <SignInWait match={({ nudgeId }) => !nudgeId} />
        </div>
        {!setup.agent && <ModelProblem />}
        <Approvals onAnswered={focusComposer} />
        <Queue onSettled={focusComposer} />
        <AppContexts key={activeId} onRemoved={focusComposer} />
      </div>
      <div className="column shrink-0 pb-4 [--composer-room:45vh] peer-has-[[aria-label=Approval]]:[--composer-room:25vh]">
        <Composer inputRef={composer}>
          <ResourceButton onOpen={focusComposer} />
          <ToolsButton
            chatId={activeId}
            onPick={onPickTool}
            onSwitch={switchServer}
            onOpenSettings={onOpenSettings}
          />
          <FolderButton
            folder={setup.folder ?? ""}
            running={chat?.running ?? false}
            onChange={(folder) => changeSetup({ folder })}
          />
          <AgentButton
            setup={setup}
            running={chat?.running ?? false}
            onChange={changeSetup}
            onOpenSettings={onOpenSettings}
          />
          {!setup.agent && <ModelButton onOpenSettings={() => onOpenSettings("model")} />}
        </Composer>
      </div>
      <FileViewer />
    </main>
  );
}
