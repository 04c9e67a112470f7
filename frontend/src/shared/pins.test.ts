import { expect, test, vi } from "vitest";
import { api } from "./api";

vi.stubGlobal("sessionStorage", { getItem: () => null });
vi.mock("./api", () => ({ api: { RefreshPinIfHarmless: vi.fn(async () => undefined) } }));
vi.mock("./chats", () => ({}));
const { refreshOnOpening, refreshPin, usePins } = await import("./pins");

test("a refresh that failed while its pin was closed is shown at the next opening", async () => {
  await refreshPin(-1, () => Promise.reject("out of order"));
  refreshOnOpening(-1);
  expect(usePins.getState().refreshes[-1]?.error).toMatch(/out of order/i);
  expect(api.RefreshPinIfHarmless).not.toHaveBeenCalled();

  refreshOnOpening(-1);
  expect(api.RefreshPinIfHarmless).toHaveBeenCalledOnce();
});
