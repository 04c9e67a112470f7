import { create } from "zustand";
import { api } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { draftSaver } from "./draftSaver";

/** Names what one form holds. */
export interface DraftKey {
  /** The chat that it is deleted with. Without one it belongs to the window. */
  chatId?: string;
  /** It is stored as it is, so it must hold no secret. */
  key: string;
  /** Whether the value may hold a secret. It then goes to the vault, and never to the database. */
  secret?: boolean;
}

interface KeptForms {
  /** By id, those that have been read or changed. A cleared one stays, as undefined. */
  values: ReadonlyMap<string, unknown>;
  /** Why something typed was not stored, or could not be read back. */
  problem: string;
}

export const useKeptForms = create<KeptForms>(() => ({ values: new Map(), problem: "" }));
const { getState: get, setState: set } = useKeptForms;

export const idOf = ({ chatId = "", key }: DraftKey) => `${chatId}/${key}`;

let storedIds: Promise<string[]> | undefined;

/** Returns what an earlier run stored. Go is asked only for a form that it has, since that may open the keyring. */
export async function readStored<T>(id: string): Promise<T | undefined> {
  try {
    storedIds ??= api.KeptForms();
    if (!(await storedIds).includes(id)) return undefined;
    const json = await api.KeptForm(id);
    return json ? JSON.parse(json) : undefined;
  } catch (cause) {
    set({ problem: `What you typed here earlier was not kept. ${errorText(cause)}` });
    return undefined;
  }
}

interface Stored {
  value: unknown;
  secret: boolean;
}

/** The forms whose last save failed. The person has been told, and is not told again at the next key. */
const unkept = new Set<string>();

async function save(id: string, { value, secret }: Stored): Promise<void> {
  try {
    await api.KeepForm(id, JSON.stringify(value) ?? "", secret);
    unkept.delete(id);
  } catch (cause) {
    if (value === undefined || unkept.has(id)) return;
    unkept.add(id);
    set({ problem: `What you typed is kept only until Dowser closes. ${errorText(cause)}` });
  }
}

// Two queues, so that a keyring that waits for its password holds up no other form.
const savePlain = draftSaver(save);
const saveSecret = draftSaver(save);

/** Stores a value in the background, or with undefined forgets it. */
export function store(id: string, stored: Stored): void {
  if (stored.secret) saveSecret(id, stored);
  else savePlain(id, stored);
}

/** Puts a value in the page's memory alone. */
export function remember(id: string, value: unknown): void {
  set({ values: new Map(get().values).set(id, value) });
}
