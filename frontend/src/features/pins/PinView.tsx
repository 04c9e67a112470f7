import { MessageSquarePlus, PinOff, RefreshCw } from "lucide-react";
import { type ComponentType, type ReactNode, useEffect, useRef } from "react";
import { type AppState, api, type Item, type Pin } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { askToUnpin, refreshOnOpening, refreshPin, usePins } from "@/shared/pins";
import { Button, Callout, IconButton, useAction } from "@/shared/ui";
import { useFileDrop } from "@/shared/useFileDrop";
import { useAge } from "./age";
import { ServerNotice, useBrokenLink } from "./ServerNotice";
import { usePinnedApp } from "./usePinnedApp";

function Progress({ pin }: { pin: Pin }) {
  const age = useAge(pin.ranAt);
  const running = usePins(({ refreshes }) => refreshes[pin.id]?.running);
  const asking = useChats(({ waiting }) => waiting.some(({ chatId }) => chatId === pin.scope));
  return (
    <>
      <p
        data-testid="pin-age"
        title={new Date(pin.ranAt).toLocaleString()}
        className="mr-auto shrink-0 text-xs text-faint"
      >
        Updated {age}
      </p>
      {running && !asking && (
        <Button
          variant="ghost"
          data-testid="pin-stop"
          className="appear-late"
          onClick={() => api.StopRefresh(pin.id)}
        >
          Stop
        </Button>
      )}
    </>
  );
}

interface PinViewProps {
  pin: Pin;
  AppView: ComponentType<{ item: Item; state?: AppState }>;
  /** Tells the App that it is about to go. It must be stable. */
  teardown: () => Promise<void>;
  /** The questions that the App and its refresh raise. */
  questions: (onAnswered: () => void) => ReactNode;
  onOpenChat: (id: string) => void;
}

/** A pinned App, in place of a chat. Give it the pin's id as its key. */
export function PinView({ pin, AppView, teardown, questions, onOpenChat }: PinViewProps) {
  const { item, load, state, outdated, error, restart } = usePinnedApp(pin, teardown);
  const refresh = usePins(({ refreshes }) => refreshes[pin.id]);
  const unsent = usePins((pins) => pins.unsent);
  const brokenLink = useBrokenLink(pin);
  const taking = useAction();
  const pane = useRef<HTMLElement>(null);
  const focusPane = () => pane.current?.focus();
  // There is nothing to attach a file to, but the web view must not open it in place of the page.
  useFileDrop(() => undefined);

  useEffect(() => {
    pane.current?.focus();
    refreshOnOpening(pin.id);
  }, [pin.id]);

  const take = async () => {
    await teardown(); // The App may save its state now.
    try {
      onOpenChat((await api.TakePinIntoChat(pin.id)).id);
    } catch (cause) {
      restart();
      throw cause;
    }
  };
  const reload = () => void teardown().then(restart);
  const refreshLabel = item && !item.call?.readOnly ? "Run again" : "Refresh";

  return (
    <main
      ref={pane}
      tabIndex={-1}
      data-testid="pin-view"
      className="flex h-full min-w-0 flex-1 flex-col outline-none"
    >
      <header className="flex h-11 shrink-0 items-center gap-1 border-b border-line pr-3 pl-5">
        <h1 className="mr-2 truncate font-medium">{pin.name}</h1>
        <Progress pin={pin} />
        {outdated && (
          <Button variant="primary" data-testid="pin-outdated" onClick={reload}>
            Show the new result
          </Button>
        )}
        <Button
          variant="ghost"
          data-testid="pin-refresh"
          busy={refresh?.running}
          disabled={Boolean(brokenLink)}
          // A quick tool has finished by the second half of a double click.
          onClick={({ detail }) => detail < 2 && refreshPin(pin.id)}
        >
          {!refresh?.running && <RefreshCw className="size-3.5" />}
          {refreshLabel}
        </Button>
        <Button
          variant="ghost"
          data-testid="pin-take"
          title="Take into a chat"
          busy={taking.busy}
          disabled={brokenLink === "replaced"}
          onClick={() => taking.run(take)}
        >
          {!taking.busy && <MessageSquarePlus className="size-3.5" />}
          <span className="max-[899px]:sr-only">Take into a chat</span>
        </Button>
        <IconButton label="Unpin this App" data-testid="pin-remove" onClick={() => askToUnpin(pin)}>
          <PinOff className="size-3.5" />
        </IconButton>
      </header>
      <div className="grid max-h-2/5 shrink-0 gap-2 overflow-y-auto px-5 pt-3 empty:hidden">
        {brokenLink && <ServerNotice pin={pin} link={brokenLink} onLinked={reload} />}
        {refresh?.error && !brokenLink && (
          <Callout tone="danger" data-testid="pin-error">
            The App was not refreshed, and shows its last result. {refresh.error}
          </Callout>
        )}
        {unsent && (
          <Callout role="status" data-testid="pin-message">
            <p>
              This App’s message was not sent, since a pinned App is in no chat. Take it into a chat and try
              again.
            </p>
            <p dir="auto" className="line-clamp-2 text-faint">
              {unsent}
            </p>
          </Callout>
        )}
        {taking.error && <Callout tone="danger">{taking.error}</Callout>}
      </div>
      <div className="app-area min-h-0 flex-1">
        <div className="h-full overflow-y-auto px-5 pt-4">
          {error ? (
            <div className="flex h-full flex-col items-center justify-center gap-3">
              <Callout tone="danger">This App cannot be opened. {error}</Callout>
              <Button onClick={restart}>Try again</Button>
            </div>
          ) : (
            item && <AppView key={load} item={item} state={state} />
          )}
        </div>
      </div>
      <div className="max-h-4/5 shrink-0 overflow-y-auto px-5 has-[[aria-label=Approval]]:py-2">
        {questions(focusPane)}
      </div>
    </main>
  );
}
