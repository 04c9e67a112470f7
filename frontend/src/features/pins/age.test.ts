import { expect, test } from "vitest";
import { ageText } from "./age";

test.each([
  [-5000, "just now"],
  [59_999, "just now"],
  [60_000, "1 minute ago"],
  [2.9 * 3_600_000, "2 hours ago"],
  [40 * 86_400_000, "40 days ago"],
])("%d ms is %s", (elapsed, text) => expect(ageText(elapsed)).toBe(text));
