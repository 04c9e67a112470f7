import { useEffect } from "react";
import { type DraftKey, idOf, readStored, remember, store, useKeptForms } from "./keptForms";

const isKnown = (id: string) => useKeptForms.getState().values.has(id);

async function restore(id: string): Promise<void> {
  if (isKnown(id)) return;
  const value = await readStored(id);
  // What was typed meanwhile is newer.
  if (value !== undefined && !isKnown(id)) remember(id, value);
}

/** Sets a form's draft from outside the form, or with undefined clears it. */
export function keepDraft(draft: DraftKey, value: unknown): void {
  remember(idOf(draft), value);
  store(idOf(draft), { value, secret: draft.secret ?? false });
}

/**
 * State, as plain JSON, that outlasts its component, a change of chat and a restart. It is undefined until
 * something is typed; set it to undefined on a submit or a Cancel. After a restart it arrives a moment after mounting.
 */
export function useDraft<T>(draft: DraftKey): [T | undefined, (value: T | undefined) => void] {
  const id = idOf(draft);
  const value = useKeptForms(({ values }) => values.get(id)) as T | undefined;
  useEffect(() => void restore(id), [id]);
  return [value, (next) => keepDraft(draft, next)];
}
