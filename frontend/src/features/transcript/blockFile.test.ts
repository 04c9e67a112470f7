import { expect, test } from "vitest";
import { csvOf, readFence } from "./blockFile";

test.each([
  ["Python", "", "python", "code.py"],
  ["go", "", "go", "code.go"],
  ["", "", "", "text.txt"],
  ["bash", "", "bash", "script.sh"],
  ["Dockerfile", "", "dockerfile", "Dockerfile"],
  ["constructor", "", "constructor", "text.txt"],
  ["go:cmd/Main.go", "", "go", "cmd/Main.go"],
  ["App.tsx", "", "tsx", "App.tsx"],
  ["js", 'title="my app.js" {1,3}', "js", "my app.js"],
  ["js", 'title="An example"', "js", "code.js"],
  ["html", "index.html", "html", "index.html"],
])("a fence that opens with %s %s", (word, meta, language, fileName) => {
  expect(readFence(word, meta)).toEqual({ language, fileName });
});

test("a cell stays one cell, and stays text", () => {
  const rows = [
    ["a,b", 'say "hi"', "é"],
    ["=1+1", "-$5.20", "-A1"],
    ["-", "+3%", "@x"],
  ];
  expect(csvOf(rows)).toBe(`\uFEFF"a,b","say ""hi""",é\r\n'=1+1,-$5.20,'-A1\r\n-,+3%,'@x\r\n`);
});
