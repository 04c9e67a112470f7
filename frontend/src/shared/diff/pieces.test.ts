import { expect, test } from "vitest";
import { colourLines } from "./colourLines";
import { diffLines } from "./diffLines";
import { markWords, withMarks } from "./pieces";

function marked(before: string, after: string): string[] {
  const lines = diffLines(before, after);
  const marks = markWords(lines, 100);
  return lines.map(({ text }, row) =>
    withMarks([{ text }], marks.get(row))
      .map((piece) => (piece.marked ? `[${piece.text}]` : piece.text))
      .join(""),
  );
}

test("the words that changed are marked, on the line that is most alike", () => {
  expect(marked("const port = 80; // café\n", "// A new remark\nconst port = 8080; // café\n")).toEqual([
    "const port = [80]; // café",
    "// A new remark",
    "const port = [8080]; // café",
  ]);
  expect(marked("call(one, x)\ncall(two, x)\n", "call(one, y)\ncall(two, z)\n")).toEqual([
    "call(one, [x])",
    "call(two, [x])",
    "call(one, [y])",
    "call(two, [z])",
  ]);
  expect(marked("nothing alike\n", "quite different words\n")).toEqual([
    "nothing alike",
    "quite different words",
  ]);
});

test("a row within a long comment has the comment's colour", () => {
  const before = `/*\n${"words\n".repeat(10)}return 1\n*/\n`;
  const after = before.replace("return 1", "return 2");
  const lines = diffLines(before, after);
  const row = lines.findIndex(({ kind }) => kind === "added");
  expect(colourLines("C:\\src\\Main.GO", before, after, lines).get(row)).toEqual([
    { text: "return 2", className: "hljs-comment" },
  ]);
  expect(colourLines("notes.constructor", before, after, lines).size).toBe(0);
});

test("a change at the end of a large file is coloured too", () => {
  const before = "let a = 1;\r\n".repeat(20_000);
  const after = `${before}return a;\r\n`;
  const lines = diffLines(before, after);
  expect(colourLines("a.ts", before, after, lines).get(lines.length - 1)?.[0]).toEqual({
    text: "return",
    className: "hljs-keyword",
  });
});
