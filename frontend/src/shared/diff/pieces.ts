import { diffArrays } from "diff";
import type { DiffLine } from "./diffLines";

/** A stretch of a line that looks the same throughout. */
export interface Piece {
  text: string;
  className?: string;
  /** It differs from the line that this one replaces, or is replaced by. */
  marked?: boolean;
}

/** Offsets in a line: from the first, up to the second. */
export type Stretch = [number, number];

// Past these a line is only tinted. Comparing takes time by the square of the differences.
const maxMarkedLength = 1000;
const maxWordEdits = 60;
// Lines that share less than this are different lines, and marks would only be noise.
const leastShared = 0.4;
// How many added lines are tried as the new form of a removed one.
const candidates = 4;

const words = (text: string) => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];

function extend(stretches: Stretch[], line: string, start: number, length: number) {
  const last = stretches.at(-1);
  if (last && line.slice(last[1], start).trim() === "") last[1] = start + length;
  else stretches.push([start, start + length]);
}

function compareWords(before: string, after: string) {
  if (Math.max(before.length, after.length) > maxMarkedLength) return undefined;
  const parts = diffArrays(words(before), words(after), { maxEditLength: maxWordEdits });
  if (!parts) return undefined;
  const [removed, added]: [Stretch[], Stretch[]] = [[], []];
  let [inBefore, inAfter, shared] = [0, 0, 0];
  for (const part of parts) {
    const text = part.value.join("");
    if (part.removed) extend(removed, before, inBefore, text.length);
    else if (part.added) extend(added, after, inAfter, text.length);
    else shared += text.trim().length;
    if (!part.added) inBefore += text.length;
    if (!part.removed) inAfter += text.length;
  }
  return { removed, added, likeness: shared / Math.max(1, before.trim().length, after.trim().length) };
}

/** The words that differ between each removed line and the added line that is most like it, by row. */
export function markWords(lines: DiffLine[], upTo: number): Map<number, Stretch[]> {
  const marks = new Map<number, Stretch[]>();
  let next = 0;
  for (const [row, { kind, text }] of lines.slice(0, upTo).entries()) {
    if (kind !== "removed") continue;
    next = Math.max(next, row);
    if (next === row) while (lines[next]?.kind === "removed" || lines[next]?.kind === "note") next++;
    let best: (NonNullable<ReturnType<typeof compareWords>> & { row: number }) | undefined;
    for (let other = next; other < next + candidates && lines[other]?.kind === "added"; other++) {
      const found = compareWords(text, lines[other]?.text ?? "");
      if (found && found.likeness > (best?.likeness ?? leastShared)) best = { ...found, row: other };
    }
    if (!best) continue;
    marks.set(row, best.removed).set(best.row, best.added);
    next = best.row + 1;
  }
  return marks;
}

/** Cuts a line's pieces where its marks begin and end. */
export function withMarks(pieces: Piece[], stretches: Stretch[] = []): Piece[] {
  let offset = 0;
  return pieces.flatMap((piece) => {
    const start = offset;
    offset += piece.text.length;
    const cuts = [start, ...new Set(stretches.flat().filter((at) => start < at && at < offset))];
    return cuts.map((from, index) => ({
      ...piece,
      text: piece.text.slice(from - start, (cuts[index + 1] ?? offset) - start),
      marked: stretches.some(([first, end]) => first <= from && from < end),
    }));
  });
}
