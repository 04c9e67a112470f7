import { expect, test } from "vitest";
import type { SavedProvider } from "@/shared/api";
import { bestModel, type Listing, modelGroups } from "./modelGroups";

const provider = (id: string, model: string): SavedProvider => ({
  id,
  model,
  name: id,
  baseUrl: "",
  address: "",
  api: "",
  default: false,
});
const providers = [provider("openai", "o3"), provider("openrouter", "x/y"), provider("ollama", "qwen3")];
const hosted = {
  openai: { names: ["chatgpt-4o-latest", "gpt-4o-mini", "gpt-4o", "llama3"] },
  openrouter: { names: ["openai/gpt-4o-mini", "openai/gpt-4o"] },
};
const all = { ...hosted, ollama: { names: ["llama3-tools:8b", "llama3:latest"] } };

function enter(typed: string, own: string, listings: Record<string, Listing> = all) {
  const chosen = { provider: own, name: "current" };
  const best = bestModel(modelGroups(providers, listings, chosen, typed), chosen, typed);
  return best && `${best.provider} ${best.name}`;
}

test("an exact name wins over those that hold it", () => {
  expect(enter("gpt-4o", "openai")).toBe("openai gpt-4o");
  expect(enter(" GPT-4o ", "ollama")).toBe("openai gpt-4o");
  expect(enter("gpt-4", "openai")).toBe("openai gpt-4o-mini");
});

test("a chat stays with its provider if that has the model", () => {
  expect(enter("gpt-4o", "openrouter")).toBe("openrouter openai/gpt-4o");
  expect(enter("llama3", "ollama")).toBe("ollama llama3:latest");
  expect(enter("unlisted", "ollama")).toBe("ollama unlisted");
});

test("Enter waits for the chat's own provider", () => {
  expect(enter("llama3", "ollama", hosted)).toBeUndefined();
  expect(enter("qwen3", "ollama", hosted)).toBe("ollama qwen3");
  expect(enter("", "ollama")).toBeUndefined();
});
