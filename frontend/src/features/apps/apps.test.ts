import { McpUiHostContextSchema } from "@modelcontextprotocol/ext-apps";
import { expect, test } from "vitest";
import { modesFor } from "./displayMode";
import { fitHeight, HeightFollower, MAX_HEIGHT } from "./height";
import { styleVariables } from "./hostContext";
import { describeApp, type LiveApp, moveApp } from "./liveApps";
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

/** The Apps that are alive once 100 have passed through the view, beside one that stays in it. */
function afterHundredApps(describe: (id: number) => Partial<LiveApp>): LiveApp[] {
  let live = moveApp([], 1000, "inUse");
  for (let id = 0; id < 100; id++) {
    live = describeApp(moveApp(live, id, "inUse"), id, describe(id));
    live = moveApp(live, id, "away");
  }
  return live;
}

test.each<[string, (id: number) => Partial<LiveApp>, number[]]>([
  ["the last of those that only showed a result", () => ({}), [99]],
  ["the last eight that changed", () => ({ changed: true }), [92, 93, 94, 95, 96, 97, 98, 99]],
  ["one that changed long ago", (id) => ({ changed: id === 3 }), [3, 99]],
  ["the newest of each kind that offers tools", (id) => ({ toolsFrom: id < 50 ? "a" : "b" }), [49, 99]],
  [
    "one that offers tools, beside a newer one that is still starting",
    (id) => ({ toolsFrom: id === 3 ? "a" : undefined, starting: id === 4 }),
    [3, 4, 99],
  ],
])("out of view, these Apps stay alive: %s", (_, describe, away) => {
  expect(afterHundredApps(describe).map(({ id }) => id)).toEqual([1000, ...away]);
});

test("an App that returns to view is still known to have changed, until it has gone", () => {
  const live = afterHundredApps((id) => ({ changed: id === 3 }));
  expect(moveApp(live, 5, "away")).toBe(live);
  expect(moveApp(live, 3, "inUse").at(-1)).toEqual({ id: 3, inUse: true, changed: true });
  expect(moveApp(moveApp(live, 3, "gone"), 3, "inUse").at(-1)).toEqual({ id: 3, inUse: true });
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
