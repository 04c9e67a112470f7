import { create } from "zustand";
import { api, onEvents } from "./api";

const useTitles = create(() => ({ titles: new Map<string, string>() }));

/** Keeps track of what the installed servers are called. */
export function watchServerTitles(): void {
  let newest = 0;
  async function refresh() {
    const request = ++newest;
    const read = await api.ServerTitles().catch(() => undefined); // The names will do.
    if (!read || request !== newest) return;
    const titles = new Map(Object.entries(read));
    const old = useTitles.getState().titles;
    // Most events tell of a connection, and should not draw every card again.
    if (titles.size !== old.size || [...titles].some(([name, title]) => old.get(name) !== title))
      useTitles.setState({ titles });
  }
  onEvents((batch) => {
    if (batch.some(({ type }) => type === "servers")) void refresh();
  });
  void refresh();
}

/** Returns the function that turns a server's name into what a person sees. A removed server keeps its name. */
export function useServerTitle(): (name?: string) => string {
  const { titles } = useTitles();
  return (name = "") => titles.get(name) ?? name;
}
