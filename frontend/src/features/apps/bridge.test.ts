import { expect, test } from "vitest";
import type { Item, ToolCall } from "@/shared/api";
import { callDelivery } from "./delivery";
import { confirmLink, useLinkQuestions } from "./links";
import { noteMessage, useTraffic } from "./traffic";

function delivered(...versions: [Item["status"], Partial<ToolCall>][]): unknown[] {
  const sent: unknown[] = [];
  const note = (kind: string) => async (params: unknown) => void sent.push([kind, params]);
  const deliver = callDelivery({
    sendToolInputPartial: note("partial"),
    sendToolInput: note("input"),
    sendToolResult: note("result"),
    sendToolCancelled: note("cancelled"),
  });
  for (const [status, call] of versions) deliver({ status, call } as Item);
  return sent;
}

test("an App hears each stage of its call once", () => {
  const call = { arguments: { a: "xy" }, result: { isError: true } };
  expect(
    delivered(
      ["running", { partial: "nonsense" }],
      ["running", { partial: '{"a": "x' }],
      ["running", { partial: '{"a": "x' }],
      ["running", call],
      ["failed", call],
      ["failed", call],
    ),
  ).toEqual([
    ["partial", { arguments: { a: "x" } }],
    ["input", { arguments: { a: "xy" } }],
    ["result", { isError: true }],
  ]);
});

test("a call that was stopped while the model wrote it has no input", () => {
  expect(delivered(["cancelled", { arguments: {} }])).toEqual([["cancelled", expect.anything()]]);
});

test("a link is shown as the browser reads it, and goes with its App", async () => {
  const lifetime = new AbortController();
  const asked = confirmLink(1, "https://bank.example@аpple.example/", lifetime.signal);
  expect(useLinkQuestions.getState()[1]?.link.host).toBe("xn--pple-43d.example");
  lifetime.abort();
  await expect(asked).rejects.toThrow("did not open");
  expect(useLinkQuestions.getState()).toEqual({});
});

test("the inspector keeps a bounded excerpt of whatever an App sends", () => {
  const loop: Record<string, unknown> = {};
  loop.self = loop;
  for (let id = 0; id < 300; id++) noteMessage(1, "app", { id, method: "ping" });
  for (const params of [loop, { text: "x".repeat(1e6) }]) noteMessage(1, "app", { method: "big", params });
  noteMessage(1, "host", { id: 299, error: { message: "no" } });
  const messages = useTraffic.getState()[1]?.messages ?? [];
  expect(messages).toHaveLength(200);
  expect(Math.max(...messages.map(({ text }) => text.length))).toBeLessThan(10_000);
  expect(messages.at(-1)).toMatchObject({ label: "Error for ping", failed: true });
});
