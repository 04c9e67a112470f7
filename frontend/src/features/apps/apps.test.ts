import { McpUiHostContextSchema } from "@modelcontextprotocol/ext-apps";
import { expect, test } from "vitest";
import { fitHeight, MAX_HEIGHT } from "./height";
import { styleVariables } from "./hostContext";

test("the style variables are exactly those that an App's handshake accepts", () => {
  const accepts = (names: readonly string[]) => {
    const variables = Object.fromEntries(names.map((name) => [name, "0"]));
    return McpUiHostContextSchema.safeParse({ styles: { variables } }).success;
  };
  expect(new Set(styleVariables).size).toBe(76);
  expect(accepts(styleVariables)).toBe(true);
  expect(accepts([...styleVariables, "--color-accent"])).toBe(false);
});

test("a height is rounded up and bounded", () => {
  expect(fitHeight(339.2)).toBe(340);
  expect(fitHeight(1)).toBe(32);
  expect(fitHeight(1e9)).toBe(MAX_HEIGHT);
});

test.each([undefined, 0, -5, Number.NaN])("%s leaves the height as it is", (wanted) => {
  expect(fitHeight(wanted)).toBeUndefined();
});
