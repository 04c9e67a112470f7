import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { asRecord } from "@/shared/json";
import { Button, cx } from "@/shared/ui";
import { ChatToggle } from "./ChatToggle";
import { usePip } from "./usePip";

const stages = {
  inline: "group/app",
  fullscreen: "visible fixed inset-x-0 top-0 bottom-(--below-app) z-5 border-b border-line bg-surface",
  pip: "fixed z-5 overflow-hidden rounded-lg border border-edge bg-surface shadow-dialog",
};

interface AppStageProps {
  mode: McpUiDisplayMode;
  title: string;
  bordered: boolean;
  /** The App's height in the chat. */
  height: number;
  toolbar: ReactNode;
  /** Questions, notes and the inspector, which follow the App into every mode. */
  panels: ReactNode;
  onPutBack: () => void;
  children: ReactNode;
}

/** Lays an App out in its mode. Only styles differ between modes: moving the frame would reload it. */
export function AppStage({
  mode,
  title,
  bordered,
  height,
  toolbar,
  panels,
  onPutBack,
  children,
}: AppStageProps) {
  const pip = usePip();
  const stage = useRef<HTMLElement>(null);
  const inline = mode === "inline";
  const putBack = useEffectEvent(onPutBack);

  const shownMode = useRef(mode);
  useEffect(() => {
    // The button that changed the mode has gone, and the keyboard would start again from the top.
    if (shownMode.current !== mode && document.activeElement === document.body)
      stage.current?.focus({ preventScroll: true });
    shownMode.current = mode;
    if (mode !== "fullscreen") return;
    const leave = (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.defaultPrevented) putBack();
    };
    const leaveFromInside = ({ source, data }: MessageEvent<unknown>) => {
      const proxy = stage.current?.querySelector("iframe")?.contentWindow;
      if (source === proxy && asRecord(data).method === "dowser/escape") putBack();
    };
    const listening = new AbortController();
    window.addEventListener("keydown", leave, { signal: listening.signal });
    window.addEventListener("message", leaveFromInside, { signal: listening.signal });
    return () => listening.abort();
  }, [mode]);

  return (
    <>
      {!inline && (
        <div data-testid="app-away" className="flex items-center gap-2 pl-3 text-faint">
          {mode === "pip" ? "This App is floating over the chat." : "This App fills the window."}
          <Button variant="ghost" onClick={onPutBack}>
            Put back
          </Button>
        </div>
      )}
      <section
        ref={stage}
        tabIndex={-1}
        aria-label={title}
        data-testid="app-stage"
        data-mode={mode}
        className={cx("flex flex-col outline-none", stages[mode])}
        style={mode === "pip" ? pip.style : undefined}
      >
        <div
          className={cx(
            "relative",
            !inline && "min-h-0 flex-1",
            inline && bordered && "box-content overflow-hidden rounded-lg border border-line",
            // A frame under the pointer would swallow the drag.
            pip.dragging && "pointer-events-none",
          )}
          style={inline ? { height } : undefined}
        >
          {children}
        </div>
        <div
          className={cx(
            "flex shrink-0 items-center",
            !inline && "order-first h-9 border-b border-line bg-panel pr-1",
            inline && !bordered && "opacity-0 focus-within:opacity-100 group-hover/app:opacity-100",
          )}
        >
          {mode === "fullscreen" && <p className="flex-1 truncate px-5 font-medium">{title}</p>}
          {mode === "fullscreen" && <ChatToggle />}
          {mode === "pip" && (
            <button
              type="button"
              data-testid="app-move"
              title="Drag to move, or use the arrow keys"
              className="h-full min-w-0 flex-1 cursor-grab touch-none truncate px-3 text-left font-medium -outline-offset-2"
              {...pip.move}
            >
              {title}
            </button>
          )}
          {toolbar}
        </div>
        <div
          className={cx(
            "flex shrink-0 flex-col gap-2 empty:hidden",
            !inline && "max-h-3/5 overflow-y-auto border-t border-line p-3",
          )}
        >
          {panels}
        </div>
        {mode === "pip" && (
          <button
            type="button"
            data-testid="app-resize"
            aria-label="Resize"
            title="Drag to resize, or use the arrow keys"
            className="absolute bottom-0 left-0 size-4 cursor-nesw-resize touch-none p-1 -outline-offset-2"
            {...pip.resize}
          >
            <span className="block size-full rounded-bl-md border-b-2 border-l-2 border-control" />
          </button>
        )}
      </section>
    </>
  );
}
