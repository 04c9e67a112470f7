import { expect, test } from "vitest";
import { joinCommandLine, splitCommandLine } from "@/shared/commandLine";
import { parsePairs } from "./launch";

test.each([
  ["  npx\t-y  server ", ["npx", "-y", "server"]],
  [`a "b c" 'd "e"' --f="g h" ""`, ["a", "b c", 'd "e"', "--f=g h", ""]],
  [
    String.raw`"C:\Program Files\x.exe" \\host\share`,
    [String.raw`C:\Program Files\x.exe`, String.raw`\\host\share`],
  ],
  [String.raw`a\ b "c\"d" $HOME`, ["a b", 'c"d', "$HOME"]],
])("splits %s", (line, words) => expect(splitCommandLine(line)).toEqual(words));

test("an open quote is refused", () => expect(() => splitCommandLine('a "b')).toThrow("no closing"));

test("pairs read the same with a BOM, CRLF, comments and quotes", () => {
  expect(parsePairs('\uFEFFA=1=2\r\n\r\n# note\r\nB = "x y"', "=")).toEqual({ A: "1=2", B: "x y" });
});

test("a bad line is named by number and not quoted", () => {
  expect(() => parsePairs("A: 1\nBearer secret", ":")).toThrow(
    /^Line 2 of the headers must look like Name: value\.$/,
  );
});

test("every pair of awkward words survives being shown and read again", () => {
  const words = ["", "a", "a b", "it's", '"', "\\", "C:\\x y\\", "\\'", '\\"', "\n"];
  for (const first of words) {
    for (const second of words)
      expect(splitCommandLine(joinCommandLine([first, second]))).toEqual([first, second]);
  }
});
