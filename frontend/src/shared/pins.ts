import { create } from "zustand";
import { api, onEvents, type Pin } from "./api";
import { openChat, useChats } from "./chats";
import { errorText } from "./errors";

// Session storage outlives the web process, which Go ends when an App hangs the page.
const OPEN_KEY = "openPin";

const MAX_UNSENT_LENGTH = 500;

interface PinState {
  pins: Pin[];
  /** Why the list could not be read. */
  problem: string;
  /** The pinned App that is shown in place of a chat, or 0. */
  openId: number;
  /** The latest refresh of each pin. One that failed while its pin was not open is `unseen`. */
  refreshes: Record<number, { running?: boolean; error?: string; unseen?: boolean }>;
  /** Whether the user has clicked or typed in the open pin since it was opened, or its last refresh began. */
  used: boolean;
  /** The start of the last message that the open pin had no chat for. */
  unsent: string;
  /** The pin that the user is asked about before it is erased. */
  unpinning?: Pin;
}

/** The pinned Apps. */
export const usePins = create<PinState>(() => ({
  pins: [],
  problem: "",
  openId: Number(sessionStorage.getItem(OPEN_KEY)),
  refreshes: {},
  used: false,
  unsent: "",
}));
const { getState: get, setState: set } = usePins;

/** The pin that a question or a grant with this chat id belongs to. */
export function pinOfScope(chatId: string): Pin | undefined {
  return get().pins.find(({ scope }) => scope === chatId);
}

/** Shows a pinned App in place of the open chat, or with 0 stops showing one. */
export function openPin(id: number): void {
  if (id) void openChat("");
  sessionStorage.setItem(OPEN_KEY, String(id));
  set({ openId: id, unsent: "", used: false });
}

/** Notes a click or a key in an App, if that App is the open pin. */
export function notePinUsed(appId: number): void {
  if (appId === get().openId && !get().used) set({ used: true });
}

/** Tells the user of a message that an App tried to send, if that App is the open pin. */
export function noteUnsent(appId: number, text: string): void {
  if (appId === get().openId) set({ unsent: text.trim().slice(0, MAX_UNSENT_LENGTH) });
}

/** Asks whether to erase a pin, or with none stops asking. */
export function askToUnpin(pin?: Pin): void {
  set({ unpinning: pin });
}

/** Takes an erased pin out of the window, ahead of the event that says so. */
export function forgetPin(id: number): void {
  set({ pins: get().pins.filter((pin) => pin.id !== id), unpinning: undefined });
  if (id === get().openId) openPin(0);
}

/** Makes a pin's call again with one of Go's ways to do so, unless that is under way. */
export async function refreshPin(id: number, call = api.RefreshPin): Promise<void> {
  if (get().refreshes[id]?.running) return;
  set({ refreshes: { ...get().refreshes, [id]: { running: true } }, used: false });
  const error = await call(id).then(() => undefined, errorText);
  set({ refreshes: { ...get().refreshes, [id]: { error, unseen: Boolean(error) && id !== get().openId } } });
}

/** Refreshes a pin that has just been opened, if that is harmless and would not hide a failure. */
export function refreshOnOpening(id: number): void {
  const last = get().refreshes[id];
  if (last?.unseen) set({ refreshes: { ...get().refreshes, [id]: { error: last.error } } });
  else void refreshPin(id, api.RefreshPinIfHarmless);
}

let newestRead = 0;

/** Reads the list again. */
export async function loadPins(): Promise<void> {
  const read = ++newestRead;
  try {
    const pins = await api.Pins();
    if (read !== newestRead) return;
    set({ pins, problem: "" });
    if (get().openId && !pins.some(({ id }) => id === get().openId)) openPin(0);
  } catch (cause) {
    set({ problem: errorText(cause) });
    openPin(0);
  }
}

/** Keeps the list in step with the backend, until the returned function is called. */
export function watchPins(): () => void {
  const stopListening = onEvents((batch) => {
    if (batch.some(({ type }) => type === "pins")) void loadPins();
  });
  const stopFollowing = useChats.subscribe(({ activeId }) => {
    if (activeId && get().openId) openPin(0);
  });
  void loadPins();
  return () => {
    stopListening();
    stopFollowing();
  };
}
