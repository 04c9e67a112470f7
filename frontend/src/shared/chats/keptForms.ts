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

/** Stores a value in the background, or with undefined forgets it. */
export const store = draftSaver(async (id, { value, secret }: { value: unknown; secret: boolean }) => {
  try {
    await api.KeepForm(id, JSON.stringify(value) ?? "", secret);
  } catch (cause) {
    if (value !== undefined)
      set({ problem: `What you typed is kept only until Dowser closes. ${errorText(cause)}` });
  }
});

/** Puts a value in the page's memory alone. */
export function remember(id: string, value: unknown): void {
  set({ values: new Map(get().values).set(id, value) });
}
