import { expect, test } from "vitest";
import { inOrder, whenIdle } from "./ordered";

test("an App's calls keep their order past a failure, and only neighbours of one kind merge", async () => {
  const made: string[] = [];
  const call = (name: string) => async () => {
    await new Promise((resolve) => setTimeout(resolve));
    made.push(name);
    if (name === "message") throw new Error("too often");
  };
  const results = await Promise.allSettled([
    inOrder(1, call("first"), "context"),
    inOrder(1, call("second"), "context"),
    inOrder(1, call("message")),
    inOrder(1, call("third"), "context"),
    inOrder(1, call("close")),
  ]);
  expect(made).toEqual(["second", "message", "third", "close"]);
  expect(results.map(({ status }) => status === "rejected")).toEqual([false, false, true, false, false]);
});

test("of the writes that wait the last wins, also after a failure", async () => {
  const written: number[] = [];
  const write = (value: number) => inOrder(written, () => send(value), "write");
  async function send(value: number) {
    await new Promise((resolve) => setTimeout(resolve));
    written.push(value);
    if (value > 1) return;
    void write(2);
    void write(3);
    throw new Error("full");
  }
  await expect(write(1)).rejects.toThrow("full");
  await whenIdle(written);
  expect(written).toEqual([1, 3]);
});
