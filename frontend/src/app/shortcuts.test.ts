import { afterEach, expect, test, vi } from "vitest";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.resetModules();
});

test.each([
  ["Mozilla/5.0 (X11; Linux x86_64)", "b"],
  ["Mozilla/5.0 (Windows NT 10.0; Win64; x64) Edg/140.0", ""],
])("on %s the page takes Ctrl+B as %j", async (userAgent, key) => {
  vi.stubGlobal("navigator", { userAgent });
  const { shortcutKey } = await import("./shortcuts");
  expect(shortcutKey({ ctrlKey: true, key: "B" } as KeyboardEvent)).toBe(key);
  expect(shortcutKey({ ctrlKey: true, key: "=" } as KeyboardEvent)).toBe("+");
  expect(shortcutKey({ ctrlKey: true, shiftKey: true, key: "+" } as KeyboardEvent)).toBe("+");
});
