/** Text without its accents and capitals, for comparing. */
export const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** How well a name answers what was typed. 0 is the very name, and more is worse. */
export function rankOf(name: string, typed: string): number {
  const [whole, wanted] = [fold(name), fold(typed.trim())];
  // "openai/gpt-4o", "llama3:latest" and "server__prompt" go by their own part too.
  const own = whole.replace(/^.*(\/|__)|:latest$/g, "");
  const rank = [whole === wanted, own === wanted, whole.startsWith(wanted) || own.startsWith(wanted), true];
  return rank.indexOf(true);
}

/** Puts an exact name first, so that Enter takes it, then those that begin with `typed`. Equals keep their order. */
export function bestFirst<T>(items: T[], typed: string, nameOf: (item: T) => string): T[] {
  if (!typed.trim()) return items;
  return items
    .map((item) => ({ item, rank: rankOf(nameOf(item), typed) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
