import { useState } from "react";
import type { Chat } from "@/shared/api";

/** Which of the listed chats are selected. One that leaves the list leaves the selection. */
export function useSelection(listed: Chat[]) {
  // A range runs from the anchor, and replaces the range before it but not what was `kept` until then.
  const [state, setState] = useState<{ ids: ReadonlySet<string>; kept: string[]; anchor?: string }>({
    ids: new Set(),
    kept: [],
  });
  const chats = listed.filter(({ id }) => state.ids.has(id));
  const indexOf = (wanted?: string) => listed.findIndex(({ id }) => id === wanted);
  const select = (ids: string[], anchor?: string) => setState({ ids: new Set(ids), kept: ids, anchor });
  // Else a chat that comes back, or a list that is shown again, would be selected as it was long ago.
  if (chats.length < state.ids.size) select(chats.map(({ id }) => id));

  function toggle(id: string) {
    const others = chats.map((chat) => chat.id).filter((other) => other !== id);
    select(state.ids.has(id) ? others : [...others, id], id);
  }

  /** Selects up to a chat: from the anchor, or if there is none, from `start`. */
  function extend(id: string, start: string) {
    const anchor = [state.anchor, start].find((candidate) => indexOf(candidate) >= 0) ?? id;
    const ends = [indexOf(anchor), indexOf(id)];
    const range = listed.slice(Math.min(...ends), Math.max(...ends) + 1).map((chat) => chat.id);
    setState({ ids: new Set([...state.kept, ...range]), kept: state.kept, anchor });
  }

  return {
    chats,
    has: (id: string) => state.ids.has(id),
    toggle,
    extend,
    selectAll: () => select(listed.map(({ id }) => id)),
    clear: () => select([]),
  };
}
