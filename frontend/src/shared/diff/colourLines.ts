import { lowlight } from "@/shared/syntax/lowlight";
import type { DiffLine } from "./diffLines";
import type { Piece } from "./pieces";

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

// Colouring more than this of one side at a time would stall the window.
const maxColouredLength = 30_000;

// The grammars know most extensions themselves.
const languages = new Map([
  ["htm", "html"],
  ["vue", "html"],
  ["svelte", "html"],
  ["pyi", "python"],
  ["env", "ini"],
  ["cfg", "ini"],
  ["gemfile", "ruby"],
]);

function languageOf(path: string): string | undefined {
  const ending =
    path
      .toLowerCase()
      .split(/[./\\]/)
      .at(-1) ?? "";
  const language = languages.get(ending) ?? ending;
  return lowlight.registered(language) ? language : undefined;
}

function colour(language: string, text: string): Piece[][] {
  const lines: Piece[][] = [[]];
  const visit = (node: Node, classes: string[]) => {
    if (node.type === "element") {
      const own = Array.isArray(node.properties.className) ? node.properties.className.map(String) : [];
      for (const child of node.children) visit(child, own.length > 0 ? own : classes);
    } else if (node.type === "text") {
      for (const [index, part] of node.value.split("\n").entries()) {
        if (index > 0) lines.push([]);
        if (part) lines.at(-1)?.push({ text: part, className: classes.join(" ") });
      }
    }
  };
  for (const node of lowlight.highlight(language, text).children) visit(node, []);
  return lines;
}

/** Colours the rows of one side, by row. It reads from the top of the file if it can, since a row may lie within a comment. */
function colourSide(language: string, text: string, rows: [number, DiffLine][]): [number, Piece[]][] {
  const head = text.split(/\r?\n/, rows.at(-1)?.[1].number ?? 0).join("\n");
  if (head.length <= maxColouredLength) {
    const lines = colour(language, head);
    return rows.map(([row, { number = 0 }]) => [row, lines[number - 1] ?? []]);
  }
  let room = maxColouredLength;
  const fitting = rows.filter(([, line]) => {
    room -= line.text.length + 1;
    return room >= 0;
  });
  const lines = colour(language, fitting.map(([, line]) => line.text).join("\n"));
  return fitting.map(([row], index) => [row, lines[index] ?? []]);
}

/** The syntax colours of a diff's rows, by row. Those of an unknown language, or past the limit, have none. */
export function colourLines(path: string, before: string, after: string, lines: DiffLine[]) {
  const language = languageOf(path);
  if (!language) return new Map<number, Piece[]>();
  const rows = (...kinds: DiffLine["kind"][]) =>
    [...lines.entries()].filter(([, { kind }]) => kinds.includes(kind));
  const coloured = [
    ...colourSide(language, before, rows("removed")),
    ...colourSide(language, after, rows("added", "same")),
  ];
  // What is approved must be what is shown, so a row stays plain unless its pieces spell it exactly.
  return new Map(
    coloured.filter(([row, pieces]) => pieces.map(({ text }) => text).join("") === lines[row]?.text),
  );
}
