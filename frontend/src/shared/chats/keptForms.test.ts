import { expect, test, vi } from "vitest";
import { store, useKeptForms } from "./keptForms";

const { KeepForm } = vi.hoisted(() => ({ KeepForm: vi.fn() }));
vi.mock("@/shared/api", () => ({ api: { KeepForm } }));

test("a locked keyring holds up no plain form, and its refusal is told once", async () => {
  vi.useFakeTimers();
  KeepForm.mockImplementation(async (_id: string, _json: string, secret: boolean) => {
    if (secret) await new Promise((_, refuse) => setTimeout(refuse, 60_000, "locked"));
  });
  store("/token", { value: "t", secret: true });
  store("/edit", { value: "words", secret: false });
  expect(KeepForm).toHaveBeenCalledWith("/edit", '"words"', false);
  await vi.runAllTimersAsync();
  expect(useKeptForms.getState().problem).toMatch(/locked/i);

  useKeptForms.setState({ problem: "" });
  store("/token", { value: "to", secret: true });
  await vi.runAllTimersAsync();
  expect(KeepForm).toHaveBeenCalledTimes(3);
  expect(useKeptForms.getState().problem).toBe("");
});
