import { type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import { api, type Frame, type Item } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { useResolvedTheme } from "@/shared/theme";
import { DEFAULT_HEIGHT } from "./height";
import type { AppSession } from "./session";

const STEP_TIMEOUT_SECONDS = 30;

// What each step of loading is called when it fails.
const steps = {
  page: "Dowser could not read this App from its server",
  bridge: "Dowser could not start its bridge to this App",
  sandbox: "This App’s sandbox did not load",
  handshake: "This App loaded but did not start",
};

type Status = { state: "loading" | "ready" } | { state: "failed"; step: string; cause: string };

const openSessions = new Set<AppSession>();

/**
 * Tells every App on screen that it is about to go, and waits briefly for their answers. Call it before
 * unmounting them: a frame that has been removed hears nothing.
 */
export async function teardownApps(): Promise<void> {
  await Promise.all([...openSessions].map((session) => session.teardown()));
}

/** Runs `item`'s App in `iframeRef` for as long as the component is mounted, whatever re-renders. */
export function useAppSession(item: Item, iframeRef: RefObject<HTMLIFrameElement | null>) {
  const [status, setStatus] = useState<Status>({ state: "loading" });
  const [frame, setFrame] = useState<Frame>();
  const [height, setHeight] = useState(DEFAULT_HEIGHT);
  const session = useRef<AppSession>(undefined);
  const theme = useResolvedTheme();
  const latestTheme = useRef(theme);

  useEffect(() => {
    latestTheme.current = theme;
    session.current?.refreshContext();
  }, [theme]);

  const start = useEffectEvent((iframe: HTMLIFrameElement) => {
    let step = steps.page;
    let timer: number | undefined;
    let stopped = false;
    const stop = () => {
      stopped = true;
      clearTimeout(timer);
      if (session.current && openSessions.delete(session.current)) session.current.close();
    };
    const fail = (error: unknown) => {
      if (stopped) return;
      stop();
      setStatus({ state: "failed", step, cause: errorText(error) });
    };
    const waitFor = (next: string) => {
      step = next;
      clearTimeout(timer);
      timer = setTimeout(fail, STEP_TIMEOUT_SECONDS * 1000, `No answer in ${STEP_TIMEOUT_SECONDS} seconds.`);
    };
    const load = async () => {
      const opened = await api.OpenApp(item.id);
      step = steps.bridge;
      const [{ AppSession }, version] = await Promise.all([import("./session"), api.Version()]);
      if (stopped) return;
      setFrame(opened);
      session.current = new AppSession({
        item,
        iframe,
        version,
        theme: () => latestTheme.current,
        onSandboxReady: () => waitFor(steps.handshake),
        onReady: () => {
          clearTimeout(timer);
          setStatus({ state: "ready" });
        },
        onHeight: setHeight,
      });
      openSessions.add(session.current);
      waitFor(steps.sandbox);
      await session.current.open(opened.url);
    };
    load().catch(fail);
    return stop;
  });

  useEffect(() => (iframeRef.current ? start(iframeRef.current) : undefined), [iframeRef]);

  return { status, frame, height };
}
