import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api, type Findings, onEvents } from "@/shared/api";
import { isFinal, useChats } from "@/shared/chats";
import { errorText } from "@/shared/errors";

interface SearchState {
  /** The query that `findings` answer. */
  query: string;
  findings?: Findings;
  error?: string;
}

/** Searches, and again whenever the answer may have changed. One search runs at a time, so typing queues no work. */
export function useSearch(query: string): SearchState {
  const [state, setState] = useState<SearchState>({ query });
  const progress = useRef({ busy: false, stale: false });
  // The list changes with each rename, move and delete, and when it is read again for what a terminal did.
  const chats = useChats((state) => state.chats);

  const searchOnce = useEffectEvent(async () => {
    try {
      const findings = await api.Search(query);
      setState({ query, findings });
      return findings.unindexed > 0 && !findings.problem;
    } catch (cause) {
      setState({ query, error: errorText(cause) });
      return false;
    }
  });
  const mounted = useRef(false);
  const refresh = useEffectEvent(async () => {
    const now = progress.current;
    now.stale = true;
    if (now.busy) return;
    now.busy = true;
    while (now.stale && mounted.current) {
      now.stale = false;
      if (await searchOnce()) now.stale = true;
    }
    now.busy = false;
  });

  useEffect(() => {
    mounted.current = true;
    const unsubscribe = onEvents((batch) => {
      const changesText = batch.some((event) =>
        event.type === "item" ? isFinal(event.item) : ["rewound", "switched"].includes(event.type),
      );
      if (changesText) void refresh();
    });
    return () => {
      mounted.current = false;
      unsubscribe();
    };
  }, []);
  useEffect(() => void refresh(), [query, chats]);

  return state;
}
