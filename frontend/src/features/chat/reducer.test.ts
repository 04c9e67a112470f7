import { expect, test } from "vitest";
import type { HostEvent, Item, Snapshot } from "@/shared/api";
import { CatchUp } from "./catchUp";
import { keepAppRows, maxKeptApps } from "./keptRows";
import { reduceSnapshot, sequence } from "./reducer";

const chat = { id: "a", title: "", createdAt: 0, updatedAt: 0, demo: false, running: false };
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
  approvals: [],
  nudges: [],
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

test("only the most recently seen Apps stay mounted, in transcript order", () => {
  let state = keepAppRows([], [], () => false);
  for (let row = 40; row >= 0; row--) state = keepAppRows([row], state.kept, (index) => index % 2 === 1);
  expect(state.rows).toEqual([0, ...Array.from({ length: maxKeptApps }, (_, n) => 2 * n + 1)]);
});
