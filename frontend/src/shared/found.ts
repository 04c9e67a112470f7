import type { Match } from "./api";

/** A match that the user has opened, and what they had searched for. */
export type Found = Match & { query: string };

/** One place in a text that has a word of a query. */
export interface Hit {
  start: number;
  end: number;
  /** The query's word. */
  word: string;
  /** The text's word goes on after it. */
  partial: boolean;
}

// Words are found here as store.Search finds them in Go.
const wordPattern = /[\p{L}\p{N}\p{M}]+/gu;
const needsNoSpaces =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

function folded(word: string): string {
  if (/^\w*$/.test(word)) return word.toLowerCase(); // Texts can have a million words, and most need no more.
  return word
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ς", "σ");
}

function findExactly(text: string, word: string): Hit[] {
  const hits: Hit[] = [];
  for (let start = text.indexOf(word); word && start >= 0; start = text.indexOf(word, start + word.length)) {
    hits.push({ start, end: start + word.length, word, partial: false });
  }
  return hits;
}

/** Finds the words of a query, whatever their case and accents. The last may be unfinished. */
export function findHits(text: string, query: string): Hit[] {
  const words = query.match(wordPattern)?.map(folded) ?? [];
  const last = words.at(-1);
  if (!last || needsNoSpaces.test(query)) return findExactly(text, query.trim());
  const hits: Hit[] = [];
  for (const { 0: written, index: start } of text.matchAll(wordPattern)) {
    const word = folded(written);
    const end = start + written.length;
    if (words.includes(word)) hits.push({ start, end, word, partial: false });
    else if (word.startsWith(last)) hits.push({ start, end, word: last, partial: true });
  }
  return hits;
}

/** The hit to go to: the first of the rarest word, and a whole word before a part of one. */
export function bestHit<T extends Hit>(hits: T[]): T | undefined {
  const counts = new Map<string, number>();
  for (const { word } of hits) counts.set(word, (counts.get(word) ?? 0) + 1);
  const fewest = Math.min(...counts.values());
  const rarest = hits.filter(({ word }) => counts.get(word) === fewest);
  return rarest.find(({ partial }) => !partial) ?? rarest[0];
}
