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

test("an Escape that follows another at once stops nothing", async () => {
  const page = new EventTarget();
  const dialog = { open: true };
  vi.stubGlobal("navigator", { userAgent: "" });
  vi.stubGlobal("window", page);
  vi.stubGlobal("Element", class {});
  vi.stubGlobal("document", { querySelector: () => dialog.open });
  const { onSpareEscape } = await import("./shortcuts");
  const stops: number[] = [];
  onSpareEscape(({ timeStamp }) => stops.push(timeStamp));
  const send = (type: string, time: number, key?: string) =>
    page.dispatchEvent(
      Object.defineProperties(new Event(type), { key: { value: key }, timeStamp: { value: time } }),
    );

  send("keydown", 0, "Escape");
  dialog.open = false;
  send("keydown", 200, "Escape");
  send("keydown", 800, "Escape");
  send("pointerdown", 850);
  send("keydown", 900, "Escape");
  expect(stops).toEqual([800, 900]);
});
