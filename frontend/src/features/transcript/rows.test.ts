import { expect, test, vi } from "vitest";
import type { Item, ToolCall } from "@/shared/api";
import { summarize } from "./foldSummary";
import { rowsOf } from "./rows";

// The bindings need a window.
vi.mock("@/shared/api", () => ({ api: {} }));

function call(catalogName: string, more: Partial<ToolCall> = {}, status: Item["status"] = "done") {
  return { kind: "tool", status, call: { catalogName, server: "", caller: "model", arguments: {}, ...more } };
}

const kinds: Record<string, object> = {
  c: call("read_file"),
  $: call("shell", { output: { tail: "ok" } }),
  N: call("shell", { output: { tail: "", note: "It was renamed." } }),
  r: call("shell", {}, "running"),
  w: call("shell", {}, "waiting"),
  A: call("chart", { app: {} as ToolCall["app"] }),
  I: call("draw", { result: { content: [{ type: "image", mimeType: "image/png", data: "AA==" }] } }),
  C: { ...call("edit_file"), changes: {} },
  t: { kind: "thought", status: "done" },
  a: { kind: "assistant", status: "done" },
};

const numbered = (items: (object | undefined)[]) =>
  items.map((item, index) => ({ ...item, id: index + 1 }) as Item);

/** Lays out one item for each letter, and shows a fold as the number of its members. */
function layOut(letters: string, ...unfolded: number[]): string {
  const rows = rowsOf(numbered([...letters].map((letter) => kinds[letter])), new Set(unfolded));
  return rows.map((row) => ("item" in row ? letters[row.id - 1] : row.members.length)).join("");
}

test.each([
  ["cca", "cca"],
  ["ccca", "3a"],
  ["cccc", "3c"],
  ["tctctcta", "t5ta"],
  ["c$c$a", "3$a"],
  ["cccNccca", "3N3a"],
  ["cccrcccw", "3r3w"],
  ["cccAcccIcccCa", "3A3I3Ca"],
])("%s is laid out as %s", (letters, rows) => expect(layOut(letters)).toBe(rows));

test("a fold opens for any of its members", () => expect(layOut("cccaccca", 2)).toBe("3ccca3a"));

test("a summary counts files once, and claims nothing for a call that failed", () => {
  const edit = call("edit_file", { arguments: { path: "a" } });
  const failing = call("Bash", { output: { tail: "", exitCode: 1 } });
  const refused = [call("edit_file", {}, "failed"), call("shell", {}, "denied")];
  expect(summarize(numbered([edit, edit, kinds.c, kinds.t, kinds.c, failing, ...refused]))).toEqual({
    text: "Read 2 files, changed 1 file, ran 1 command, made 2 other tool calls",
    failed: 2,
    unfinished: "1 denied",
  });
});
