import { useEffect, useState } from "react";
import { onEvents } from "@/shared/api";
import { errorText } from "@/shared/errors";

/** Calls `read`, which must be stable, now and whenever servers change. Only the newest answer counts. */
export function useServerData<T>(read: () => Promise<T>): { data?: T; error?: string } {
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
      if (batch.some(({ type }) => type === "servers")) void refresh();
    });
    void refresh();
    return () => {
      newest++;
      unsubscribe();
    };
  }, [read]);

  return state;
}
