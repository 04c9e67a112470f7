import { expect, test } from "vitest";
import type { HostEvent, Item, Snapshot } from "@/shared/api";
import { CatchUp } from "./catchUp";
import { keepEarlier, reduceSnapshot, sequence } from "./reducer";

const chat = {
  id: "a",
  title: "",
  createdAt: 0,
  updatedAt: 0,
  demo: false,
  running: false,
  pinned: false,
  setup: {},
};
const item = (id: number, text: string, status: Item["status"] = "running"): Item => ({
  id,
  chatId: "a",
  kind: "assistant",
  status,
  text,
  createdAt: 0,
});
const snapshot = (seq: number, ...items: Item[]): Snapshot => ({
  seq,
  chat,
  items,
  earlier: false,
  approvals: [],
  nudges: [],
  appStates: [],
  queue: [],
});
const event = (seq: number, value: Item, chatId = "a"): HostEvent => ({
  seq,
  type: "item",
  chatId,
  item: value,
});

test("items are replaced in place and kept in id order", () => {
  const events = [event(1, item(5, "b")), event(2, item(3, "a")), event(3, item(5, "bc", "done"))];
  expect(events.reduce(reduceSnapshot, snapshot(0))).toEqual(
    snapshot(3, item(3, "a"), item(5, "bc", "done")),
  );
});

test("old events and those of other chats change nothing", () => {
  const before = snapshot(4);
  expect(reduceSnapshot(before, event(4, item(1, "x")))).toBe(before);
  expect(reduceSnapshot(before, event(5, item(1, "x"), "b"))).toBe(before);
});

test("a snapshot ahead of its number is not wound back", () => {
  const before = snapshot(1, item(1, "hello"), item(2, "hi", "done"));
  const after = [event(2, item(1, "he")), event(3, item(2, "hi"))].reduce(reduceSnapshot, before);
  expect(after.items).toEqual(before.items);
});

test("each App keeps only its latest state, and a queue event without a list empties the queue", () => {
  const state = (itemId: number, view: string) => ({ app: { itemId, server: "s", title: "t" }, view });
  const events: HostEvent[] = [
    { seq: 1, chatId: "a", type: "appState", appState: state(1, "old") },
    { seq: 2, chatId: "a", type: "appState", appState: state(2, "other") },
    { seq: 3, chatId: "a", type: "appState", appState: state(1, "new") },
    { seq: 4, chatId: "a", type: "queue" },
  ];
  const after = events.reduce(reduceSnapshot, { ...snapshot(0), queue: [item(1, "waits")] });
  expect(after.appStates).toEqual([state(1, "new"), state(2, "other")]);
  expect(after.queue).toEqual([]);
});

test("a rewind drops the item, all after it and their Apps' state", () => {
  const appStates = [1, 3].map((itemId) => ({ app: { itemId, server: "s", title: "t" }, view: "v" }));
  const appContexts = appStates.map(({ app }) => ({ app, text: "c" }));
  const before = { ...snapshot(0, item(1, "a"), item(2, "b"), item(3, "c")), appStates, appContexts };
  const after = reduceSnapshot(before, { seq: 1, chatId: "a", type: "rewound", item: item(2, "b") });
  expect(after.items).toEqual([item(1, "a")]);
  expect(after.appStates).toEqual(appStates.slice(0, 1));
  expect(after.appContexts).toEqual(appContexts.slice(0, 1));
});

test("a change to an item that is not loaded leaves no hole", () => {
  const before = { ...snapshot(0, item(9, "z")), earlier: true };
  expect(reduceSnapshot(before, event(1, item(2, "b", "done"))).items).toEqual(before.items);
});

test("reading a chat again keeps earlier pages only if they join up", () => {
  const old = snapshot(0, item(1, "a"), item(2, "b"));
  const tail = (...items: Item[]) => ({ ...snapshot(5, ...items), earlier: true });
  expect(keepEarlier(old, tail(item(2, "B"), item(3, "c")))).toEqual(
    snapshot(5, item(1, "a"), item(2, "B"), item(3, "c")),
  );
  expect(keepEarlier(old, tail(item(7, "g")))).toEqual(tail(item(7, "g")));
});

test("a missed event is a gap, but a repeat or a late start is not", () => {
  const batch = (...numbers: number[]) => numbers.map((seq): HostEvent => ({ seq, type: "servers" }));
  expect(sequence(0, batch(7, 8)).gap).toBe(false);
  expect(sequence(8, batch(8, 9))).toEqual({ events: batch(9), gap: false, lastSeq: 9 });
  expect(sequence(8, batch(9, 11)).gap).toBe(true);
});

test("a load gains the events that arrived meanwhile, and an overtaken load is dropped", async () => {
  const loader = new CatchUp(reduceSnapshot);
  const outcomes: unknown[] = [];
  const note = (outcome: unknown) => outcomes.push(outcome);
  const loads = [0, 1].map((seq) => loader.load(async () => snapshot(seq), note, note));
  loader.record([event(1, item(1, "old")), event(2, item(2, "new"))]);
  await Promise.all(loads);
  expect(outcomes).toEqual([snapshot(2, item(2, "new"))]);
});
