import { McpUiHostContextSchema } from "@modelcontextprotocol/ext-apps";
import { expect, test } from "vitest";
import { modesFor } from "./displayMode";
import { fitHeight, HeightFollower, MAX_HEIGHT } from "./height";
import { styleVariables } from "./hostContext";
import { type LiveApps, MAX_APPS_AWAY, moveApp } from "./liveApps";
import { DEFAULT_PIP, moveBox, resizeBox } from "./pipBox";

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

test.each([1, 3, 16, 48, -16])(
  "an App that reports its frame's height plus %d settles where it began",
  (margin) => {
    const follower = new HeightFollower(340);
    const heights = [340];
    for (let report = 0; report < 20; report++) heights.push(follower.next((heights[report] ?? 0) + margin));
    expect(new Set(heights.slice(3))).toEqual(new Set([340]));
    expect(follower.next(500)).toBe(500);
  },
);

test.each([1, 3, 20])("an App that really grows by %d at a time is never cut off", (line) => {
  const follower = new HeightFollower(100);
  for (let wanted = 100; wanted < 700; wanted += line) {
    const spare = follower.next(wanted) - wanted;
    expect(spare).toBeGreaterThanOrEqual(0);
    expect(spare).toBeLessThanOrEqual(3);
  }
});

test("only the Apps that were in use most recently stay alive", () => {
  let live: LiveApps = moveApp({ inUse: [], away: [] }, 1000, "inUse");
  for (let id = 0; id < 100; id++) live = moveApp(moveApp(live, id, "inUse"), id, "away");
  expect(live).toEqual({
    inUse: [1000],
    away: Array.from({ length: MAX_APPS_AWAY }, (_, n) => 100 - MAX_APPS_AWAY + n),
  });
  expect(moveApp(live, 5, "away")).toBe(live);
  expect(moveApp(live, 99, "gone").away).not.toContain(99);
});

test("an App is offered the modes that it declares", () => {
  expect(modesFor(1, ["fullscreen"])).toEqual(["inline", "fullscreen"]);
  expect(modesFor(1, ["inline"])).toEqual(["inline"]);
  expect(modesFor(1, undefined)).toEqual(["inline", "pip", "fullscreen"]);
  expect(modesFor(-1, undefined)).toEqual(["inline", "fullscreen"]);
});

test("a floating App stays inside its area, at a usable size", () => {
  const area = { width: 900, height: 600 };
  expect(moveBox(DEFAULT_PIP, -5000, 5000, area)).toMatchObject({ right: 500, top: 280 });
  expect(resizeBox(DEFAULT_PIP, -5000, 5000, area)).toMatchObject({ width: 888, height: 588 });
  expect(resizeBox(DEFAULT_PIP, 5000, -5000, area)).toMatchObject({ width: 240, height: 140 });
  expect(moveBox(DEFAULT_PIP, 0, 0, { width: 300, height: 90 })).toEqual({
    top: 0,
    right: 0,
    width: 300,
    height: 90,
  });
});
