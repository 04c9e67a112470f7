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

/** Saves one setting; an empty value resets it. */
export async function saveSetting(key: keyof Settings | "api_key", value: string): Promise<void> {
  await api.SetSetting(key, value);
  await refresh();
}
