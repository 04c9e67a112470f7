import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { Frame, Item } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { useResolvedTheme } from "@/shared/theme";
import { displayModeOf, modesFor, setDisplayMode, useDisplayMode } from "./displayMode";
import { HeightFollower } from "./height";
import { hostContext } from "./hostContext";
import { loadBridge, takeFrame } from "./prepare";
import type { AppSession } from "./session";
import { setAppHeight, useAppHeight } from "./useAppHeight";

const STEP_TIMEOUT_SECONDS = 30;

// What each step of loading is called when it fails.
const steps = {
  page: "Dowser could not read this App from its server",
  bridge: "Dowser could not start its bridge to this App",
  sandbox: "This App’s sandbox did not load",
  handshake: "This App loaded but did not start",
};

/** Why an App is not running. One that is "unloaded" loads as soon as it may. */
export type Ending = { reason: "unloaded" | "closed" } | { reason: "failed"; step: string; cause: string };

/** What one load of an App depends on. */
export interface AppOptions {
  item: Item;
  viewState: unknown;
  inView: boolean;
  /** Once false, the App is torn down. */
  mayRun: boolean;
  onEnd: (ending: Ending) => void;
}

const openSessions = new Set<AppSession>();

/**
 * Tells every running App that it is about to go, and waits briefly for their answers. Call it before
 * unmounting them: a frame that has been removed hears nothing.
 */
export async function teardownApps(): Promise<void> {
  await Promise.all([...openSessions].map((session) => session.teardown()));
}

/** Runs an App in `iframeRef` for as long as the component is mounted, whatever re-renders. */
export function useAppSession(options: AppOptions, iframeRef: RefObject<HTMLIFrameElement | null>) {
  const { item, mayRun, onEnd } = options;
  const [ready, setReady] = useState(false);
  const [frame, setFrame] = useState<Frame>();
  const [modes, setModes] = useState<McpUiDisplayMode[]>([]);
  const height = useAppHeight(item.id);
  const mode = useDisplayMode(item.id);
  const theme = useResolvedTheme();
  const session = useRef<AppSession>(undefined);
  const userChoseMode = useRef(false);
  const ending = useRef(false);
  const latest = useRef(options);

  useEffect(() => {
    latest.current = options;
  });
  useEffect(() => session.current?.update(item), [item]);
  useEffect(() => session.current?.refreshContext(), [theme, mode]);

  const end = async (reason: "unloaded" | "closed") => {
    if (ending.current) return;
    ending.current = true;
    await session.current?.teardown();
    onEnd({ reason });
  };
  const unload = useEffectEvent(() => void end("unloaded"));
  useEffect(() => {
    if (!mayRun) unload();
  }, [mayRun]);

  const start = useEffectEvent((iframe: HTMLIFrameElement) => {
    const heights = new HeightFollower(height);
    let allowedModes = modesFor(item.id, undefined);
    let step = steps.page;
    let timer: number | undefined;
    let stopped = false;

    const fail = (error: unknown) => {
      if (!stopped) onEnd({ reason: "failed", step, cause: errorText(error) });
    };
    const waitFor = (next: string) => {
      step = next;
      clearTimeout(timer);
      timer = setTimeout(fail, STEP_TIMEOUT_SECONDS * 1000, `No answer in ${STEP_TIMEOUT_SECONDS} seconds.`);
    };
    const grantMode = (wanted: McpUiDisplayMode) => {
      const shown = latest.current.inView || displayModeOf(item.id) !== "inline";
      // An App cannot take the window from out of view, nor overrule the user unless they are working in it.
      const welcome = shown && (!userChoseMode.current || document.activeElement === iframe);
      if (wanted === "inline" || (welcome && allowedModes.includes(wanted))) setDisplayMode(item.id, wanted);
      return displayModeOf(item.id);
    };
    const load = async () => {
      const [opened, [{ AppSession }, version]] = await Promise.all([
        takeFrame(item.id),
        loadBridge().catch((error) => {
          step = steps.bridge;
          throw error;
        }),
      ]);
      if (stopped) return;
      step = steps.bridge;
      setFrame(opened);
      // Set here, because it counts only if it is there before the frame navigates.
      iframe.allow = opened.allow;
      session.current = new AppSession({
        item: latest.current.item,
        iframe,
        frame: opened,
        version,
        viewState: latest.current.viewState,
        context: () => hostContext(item, displayModeOf(item.id), iframe),
        onSandboxReady: () => waitFor(steps.handshake),
        onReady: (declared) => {
          clearTimeout(timer);
          allowedModes = modesFor(item.id, declared);
          setModes(allowedModes);
          setReady(true);
        },
        onHeight: (wanted) => {
          if (displayModeOf(item.id) === "inline") setAppHeight(item.id, heights.next(wanted));
        },
        onDisplayMode: grantMode,
        onTeardownRequest: () => void end("closed"),
      });
      openSessions.add(session.current);
      waitFor(steps.sandbox);
      await session.current.open();
    };
    load().catch(fail);

    return () => {
      stopped = true;
      clearTimeout(timer);
      if (session.current && openSessions.delete(session.current)) session.current.close();
      setDisplayMode(item.id, "inline");
    };
  });
  // Before the paint, so that Go prepares the page while the row is drawn.
  useLayoutEffect(() => (iframeRef.current ? start(iframeRef.current) : undefined), [iframeRef]);

  const chooseMode = (chosen: McpUiDisplayMode) => {
    userChoseMode.current = true;
    // A click on a button does not move the focus on every platform.
    iframeRef.current?.blur();
    setDisplayMode(item.id, chosen);
  };
  return { ready, frame, height, mode, modes, chooseMode, restart: () => void end("unloaded") };
}
