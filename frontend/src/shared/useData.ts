import { useEffect, useState } from "react";
import { type HostEvent, onEvents } from "./api";
import { errorText } from "./errors";

/** Calls `read`, which must be stable, now and after each `event`. Only the newest answer counts. */
export function useData<T>(read: () => Promise<T>, event?: HostEvent["type"]): { data?: T; error?: string } {
  const [state, setState] = useState<{ data?: T; error?: string }>({});

  useEffect(() => {
    let newest = 0;
    const refresh = async () => {
      const request = ++newest;
      const next = await read().then(
        (data) => ({ data }),
        (cause: unknown) => ({ error: errorText(cause) }),
      );
      if (request === newest) setState(next);
    };
    const unsubscribe = onEvents((batch) => {
      if (batch.some(({ type }) => type === event)) void refresh();
    });
    void refresh();
    return () => {
      newest++;
      unsubscribe();
    };
  }, [read, event]);

  return state;
}
