import { create } from "zustand";
import { asRecord, asString } from "@/shared/json";

const MAX_ENTRIES = 200;
const MAX_TEXT = 8000;

type Sender = "app" | "host";

/** One line of the inspector. */
export interface Entry {
  serial: number;
  time: number;
  label: string;
  text: string;
  failed?: boolean;
  from?: Sender;
  requestId?: unknown;
}

type Traffic = Record<"messages" | "logs" | "blocked", Entry[]>;

export const noTraffic: Traffic = { messages: [], logs: [], blocked: [] };

/** The latest traffic of each App on screen, by item. */
export const useTraffic = create<Record<number, Traffic>>(() => ({}));

/** Writes a value as JSON, at a cost that does not grow with its size. */
function excerpt(value: unknown): string {
  let room = MAX_TEXT;
  const clip = (key: string, part: unknown) => {
    if (room <= 0) throw new RangeError();
    room -= key.length + 1;
    if (typeof part === "string") {
      const shown = part.length > room / 2 ? `${part.slice(0, Math.max(room / 2, 0))}…` : part;
      room -= shown.length;
      return shown;
    }
    return Array.isArray(part) && part.length > 50
      ? [...part.slice(0, 50), `… ${part.length - 50} more`]
      : part;
  };
  try {
    return JSON.stringify(value ?? {}, clip, 2);
  } catch {
    return "This is too large to show, or is not JSON.";
  }
}

const asText = (value: unknown) => (typeof value === "string" ? value.slice(0, MAX_TEXT) : excerpt(value));

function add(itemId: number, list: keyof Traffic, entry: Omit<Entry, "serial" | "time">): void {
  const traffic = useTraffic.getState()[itemId] ?? noTraffic;
  const serial = (traffic[list].at(-1)?.serial ?? 0) + 1;
  const added = { ...entry, label: entry.label.slice(0, 100), serial, time: Date.now() };
  useTraffic.setState({ [itemId]: { ...traffic, [list]: [...traffic[list].slice(1 - MAX_ENTRIES), added] } });
}

/** Adds an error to an App's log. */
export function noteProblem(itemId: number, text: string): void {
  add(itemId, "logs", { label: "error", text, failed: true });
}

/** Files a message, which may be malformed, under an App's messages, logs or blocked requests. */
export function noteMessage(itemId: number, from: Sender, message: unknown): void {
  const { id, method, params, result, error } = asRecord(message);
  const fields = asRecord(params);
  if (method === "dowser/active" || method === "dowser/changed" || method === "dowser/escape") return;
  if (method === "dowser/csp-violation") {
    add(itemId, "blocked", { label: asString(fields.directive), text: asText(fields.blocked), failed: true });
  } else if (method === "dowser/error") {
    noteProblem(itemId, asText(fields.message));
  } else if (method === "notifications/message") {
    const label = asString(fields.level);
    const failed = ["error", "critical", "alert", "emergency"].includes(label);
    add(itemId, "logs", { label, text: asText(fields.data), failed });
  } else if (method) {
    add(itemId, "messages", { from, label: asString(method), text: excerpt(params), requestId: id });
  } else {
    const earlier = useTraffic.getState()[itemId]?.messages ?? [];
    const asked = [...earlier].reverse().find((entry) => entry.from !== from && entry.requestId === id);
    const label = `${error ? "Error for" : "Result of"} ${asked?.label ?? "a request"}`;
    add(itemId, "messages", { from, label, text: excerpt(error ?? result), failed: Boolean(error) });
  }
}

/** Drops an App's traffic. */
export function forgetTraffic(itemId: number): void {
  useTraffic.setState(({ [itemId]: _, ...others }) => others, true);
}
