import { expect, test, vi } from "vitest";
import { prepareApps, takeFrame } from "./prepare";

const go = vi.hoisted(() => ({ allow: "", emit: (_batch: unknown[]) => {} }));
vi.mock("./session", () => ({}));
vi.mock("@/shared/api", () => ({
  api: { OpenApp: async () => ({ allow: go.allow }), Version: async () => "1" },
  onEvents: (handler: typeof go.emit) => {
    go.emit = handler;
  },
}));

test("an App whose row came before its event restarts on the present terms", async () => {
  prepareApps(() => true);
  expect((await takeFrame(1)).allow).toBe("");
  go.emit([{ type: "item", item: { id: 1, chatId: "chat", call: { app: {} } } }]);
  go.allow = "camera";
  expect((await takeFrame(1)).allow).toBe("camera");
});
