import type { ProviderView } from "@/shared/api";

/** The kind of a provider: "compatible" for "compatible:work". */
export const presetOf = (id: string) => id.replace(/:.*/, "");

/** A further provider of a preset's kind. It has none of the preset's secrets. */
export function namedProvider(preset: ProviderView, typed: string): ProviderView {
  const name = typed.trim().toLowerCase().replace(/\s+/g, "-");
  return { ...preset, id: `${preset.id}:${name}`, name, hasSavedKey: false, headerNames: [] };
}

/** The host and port of an address. */
export const hostOf = (address: string) => address.replace(/^\w+:\/\/|[/?].*/g, "");
