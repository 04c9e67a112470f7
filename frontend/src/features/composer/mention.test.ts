import { expect, test } from "vitest";
import { complete, mentionAt } from "./mention";

/** Completes at the | of a text, and marks the caret in the same way. */
function completed(marked: string, name: string): string | undefined {
  const before = marked.replace("|", "");
  const mention = mentionAt(before, marked.indexOf("|"));
  if (!mention) return undefined;
  const { text, caret } = complete(before, mention, name);
  return `${text.slice(0, caret)}|${text.slice(caret)}`;
}

test.each([
  ["@|", "a.go", "@a.go |"],
  ["see @ma|in then", "src/main.go", "see @src/main.go |then"],
  ["(@no|)", "my notes.md", '(@"my notes.md"|)'],
  ["@sr|", "src/", "@src/|"],
  ["@my|", "my work/", '@"my work/|"'],
  ['@"my work/a|" too', "my work/a.md", '@"my work/a.md" |too'],
  ["ann@exa|", "example.txt", undefined],
  ['@"my notes.md"|', "a.go", undefined],
  ["@a.go |", "a.go", undefined],
  ["/tool say @a|", "a.go", undefined],
])("%s with %s", (marked, name, want) => {
  expect(completed(marked, name)).toBe(want);
});
