import { useEffect, useRef, useState } from "react";
import { type AppState, api, type Item, onEvents, type Pin } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { usePins } from "@/shared/pins";

const shownIn = ({ call }: Item) => JSON.stringify([call?.app?.page, call?.result]);

/**
 * Reads a pin's App, and again after each refresh. An App gets one result in its life, so `load` grows
 * when there is another, once `teardown` has let the App save its state. The same result restarts nothing.
 * Nor does one that finds the user at work in the App: that is then `outdated` until `restart`.
 */
export function usePinnedApp({ id, ranAt }: Pin, teardown: () => Promise<void>) {
  const [shown, setShown] = useState<{ item: Item; load: number }>();
  const [state, setState] = useState<AppState>();
  const [outdated, setOutdated] = useState(false);
  const [error, setError] = useState("");
  const [attempt, setAttempt] = useState(0);
  // What the App on screen was given, or "" once it has been torn down.
  const given = useRef<string>(undefined);

  useEffect(() => {
    return onEvents((batch) => {
      for (const event of batch) {
        if (event.type === "appState" && event.appState.app.itemId === id) setState(event.appState);
      }
    });
  }, [id]);

  useEffect(() => {
    let wanted = true;
    const read = async () => {
      let app = await api.PinnedApp(id);
      if (!wanted) return;
      const isNew = shownIn(app.item) !== given.current;
      const wouldDisturb = Boolean(given.current) && usePins.getState().used;
      setOutdated(isNew && wouldDisturb);
      if (!isNew || wouldDisturb) return;
      if (given.current) {
        given.current = "";
        await teardown();
        app = await api.PinnedApp(id);
      }
      if (!wanted) return;
      given.current = shownIn(app.item);
      setState(app.state);
      setShown((old) => ({ item: app.item, load: (old?.load ?? 0) + 1 }));
    };
    setError("");
    read().catch((cause: unknown) => wanted && setError(errorText(cause)));
    return () => {
      wanted = false;
    };
  }, [id, ranAt, attempt, teardown]);

  const restart = () => {
    given.current = "";
    setAttempt((last) => last + 1);
  };
  return { ...shown, state, outdated, error, restart };
}
