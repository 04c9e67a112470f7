import { create } from "zustand";
import { api, onEvents, type Settings, type SettingsView } from "./api";

/** The settings, as the backend last gave them; null until `watchSettings` has loaded them. */
export const useSettings = create<SettingsView | null>(() => null);

let newestRequest = 0;
let shownRequest = 0;

async function refresh(): Promise<void> {
  const request = ++newestRequest;
  const view = await api.Settings();
  if (request < shownRequest) return;
  shownRequest = request;
  useSettings.setState(view, true);
}

/** Loads the settings and keeps them fresh, also when another program edits the file. */
export function watchSettings(): Promise<void> {
  onEvents((batch) => {
    if (batch.some((event) => event.type === "settings")) void refresh();
  });
  window.addEventListener("focus", () => void refresh());
  return refresh();
}

/** The id of the agent that new chats run on; "" is the built-in one. The setting may hold its name. */
export function useDefaultAgent(): string {
  const name = useSettings((view) => view?.values.agent ?? "");
  const id = name.trim().toLowerCase().replace(/\s+/g, "-");
  return id === "dowser" ? "" : id;
}

/** Says why a setting cannot be changed in the window. */
export function overriddenNote(key: string): string {
  return `Set by DOWSER_${key.toUpperCase()} in the environment, so it cannot be changed here.`;
}

/** Saves one setting; an empty value resets it. */
export async function saveSetting(key: keyof Settings | "api_key", value: string): Promise<void> {
  await api.SetSetting(key, value);
  await refresh();
}
