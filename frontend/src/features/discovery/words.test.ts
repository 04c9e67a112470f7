import { expect, test } from "vitest";
import { preview, showHidden } from "./words";

test("a preview fills in values and defaults, and never shows a secret", () => {
  const field = { label: "", required: true, secret: false };
  const fields = [
    { ...field, name: "team" },
    { ...field, name: "region", default: "eu" },
    { ...field, name: "key", secret: true },
    { ...field, name: "constructor" },
  ];
  const values = new Map([
    ["team", " $& "],
    ["key", "hunter2"],
  ]);
  expect(preview("/{team}/{region}/{constructor}/{other}?k={key}", fields, values)).toBe(
    "/$&/eu/{constructor}/{other}?k=••••",
  );
});

test("hidden characters are spelled out", () => {
  expect(showHidden("a\u202Eb\u{E0041}\u001B\u{E0100}\rc")).toBe(
    "a‹U+202E›b‹U+E0041›‹U+001B›‹U+E0100›‹U+000D›c",
  );
});

test("a file with a BOM, CRLF and emoji reads as a clean one", () => {
  expect(showHidden("\uFEFF# ⚠\uFE0F Títle\r\n\tbody\r\n")).toBe("# ⚠\uFE0F Títle\n\tbody\n");
});
