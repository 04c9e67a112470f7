import { expect, test } from "vitest";
import { errorText } from "./errors";

test.each([
  [
    "it said <html><head><title>502 Bad Gateway</title></head><body>x</body></html>; retry",
    "It said 502 Bad Gateway; retry",
  ],
  ["<!DOCTYPE html><style>p{}</style><h1>Down</h1><p>Back &amp; soon</p><div cla", "Down Back & soon"],
  ["no <title> in the feed", "No <title> in the feed"],
])("an error shows no web page: %s", (text, shown) => {
  expect(errorText(text)).toBe(shown);
});
