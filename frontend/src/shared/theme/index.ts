import { create } from "zustand";
import { useSettings } from "../settings";

/** A theme as shown: "system" is resolved to one of these. */
type ResolvedTheme = "light" | "dark";

const useTheme = create<ResolvedTheme>(() => "light");

/** Keeps `<html data-theme>` in step with the setting and the system. */
export function watchTheme(): void {
  const systemDark = window.matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const choice = useSettings.getState()?.values.theme;
    const system = systemDark.matches ? "dark" : "light";
    const theme = choice === "light" || choice === "dark" ? choice : system;
    // The attribute goes first, so that subscribers read the new tokens.
    document.documentElement.dataset.theme = theme;
    useTheme.setState(theme, true);
  };
  systemDark.addEventListener("change", apply);
  useSettings.subscribe(apply);
  apply();
}

/** The theme on screen. When it changes, the tokens on `:root` already have their new values. */
export function useResolvedTheme(): ResolvedTheme {
  return useTheme();
}
