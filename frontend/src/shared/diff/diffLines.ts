import { structuredPatch } from "diff";

/** One row of a diff. A gap stands for unchanged lines that are left out. */
export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap" | "note";
  text: string;
  /** In the new text, or in the old one for a removed line. */
  number?: number;
}

// Comparing takes time by the square of the changes, so past this many a file shows as replaced whole.
const maxEditLength = 1000;

function whole(text: string, kind: DiffLine["kind"]): DiffLine[] {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  return lines.map((line, index) => ({ kind, text: line, number: index + 1 }));
}

/** The changed lines, each run with three unchanged ones round it. */
export function diffLines(before: string, after: string): DiffLine[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength });
  if (!patch) return [...whole(before, "removed"), ...whole(after, "added")];
  return patch.hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    let [oldNumber, newNumber] = [oldStart, newStart];
    const rows = lines.map((line): DiffLine => {
      const text = line.slice(1).replace(/\r$/, "");
      if (line.startsWith("\\")) return { kind: "note", text: text.trim() };
      if (line.startsWith("+")) return { kind: "added", text, number: newNumber++ };
      if (line.startsWith("-")) return { kind: "removed", text, number: oldNumber++ };
      oldNumber++;
      return { kind: "same", text, number: newNumber++ };
    });
    return index === 0 ? rows : [{ kind: "gap", text: "⋯" }, ...rows];
  });
}
