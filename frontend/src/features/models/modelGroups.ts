import type { Model, SavedProvider } from "@/shared/api";
import { bestFirst, rankOf } from "@/shared/rank";

/** A provider's answer to the question for its models. */
export interface Listing {
  names?: string[];
  error?: string;
}

/** One provider's part of the picker. */
export interface ModelGroup {
  provider: SavedProvider;
  /** Undefined until the provider has answered. */
  listing: Listing | undefined;
  names: string[];
  /** Says that `names` holds only what was typed, since no listed model matches. */
  isTyped: boolean;
}

/** The models that match `filter`, by provider. The best match is first; among equals, the chosen provider's is. */
export function modelGroups(
  providers: SavedProvider[],
  listings: Record<string, Listing>,
  chosen: Model | undefined,
  filter: string,
): ModelGroup[] {
  const typed = filter.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const isChosen = ({ provider }: ModelGroup) => Number(provider.id === chosen?.provider);
  const groups = providers.map((provider) => {
    const listing = listings[provider.id];
    const own = provider.id === chosen?.provider ? chosen.name : "";
    const all = [...new Set([own, provider.model, ...(listing?.names ?? [])])].filter(Boolean);
    const found = all.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
    const isTyped = Boolean(typed && listing && found.length === 0);
    return { provider, listing, isTyped, names: isTyped ? [typed] : bestFirst(found, typed, (name) => name) };
  });
  // Between providers, "openai/gpt-4o" is as exact as "gpt-4o".
  const rank = ({ names: [best], isTyped }: ModelGroup) =>
    best === undefined || isTyped ? Number.MAX_SAFE_INTEGER : Math.max(1, rankOf(best, typed));
  return groups.sort((a, b) => (typed ? rank(a) - rank(b) : 0) || isChosen(b) - isChosen(a));
}

/** What Enter takes. Until the chosen provider has answered, that is only an exact name of its own. */
export function bestModel(
  groups: ModelGroup[],
  chosen: Model | undefined,
  filter: string,
): Model | undefined {
  const [first] = groups;
  const name = first?.names[0];
  if (!filter.trim() || !first || name === undefined) return undefined;
  const own = groups.find(({ provider }) => provider.id === chosen?.provider) ?? first;
  const isSure = own.listing || (own === first && rankOf(name, filter) === 0);
  return isSure ? { provider: first.provider.id, name } : undefined;
}
