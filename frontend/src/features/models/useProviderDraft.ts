import { useState } from "react";
import type { ModelChoice, ProviderView } from "@/shared/api";
import { keepDraft, useDraft } from "@/shared/chats";
import type { HeaderRow } from "./headers";

/** What is typed in a provider's form. `edits` names its provider, so that a key never shows under another. */
interface ProviderDraft {
  edits: Partial<ModelChoice>;
  name?: string;
  headers?: HeaderRow[];
}

/** The form for a further provider. Any other form goes by the ID that it was opened with, or by "". */
export const newProviderForm = "new";

const keyOf = (form: string) => ({ key: `provider/${form}`, secret: true });

/** Forgets what was typed in a form. */
export const dropProviderDraft = (form: string) => keepDraft(keyOf(form), undefined);

/** A form's unsaved values, which outlast Settings and a restart. `settle` ends them, and shows what was saved. */
export function useProviderDraft(form: string, first: Partial<ModelChoice>, providers: ProviderView[]) {
  const [kept, keep] = useDraft<ProviderDraft>(keyOf(form));
  const [settled, setSettled] = useState(first);
  const isUsable = kept && providers.some(({ id }) => id === kept.edits.provider);
  const draft: ProviderDraft = isUsable ? kept : { edits: settled };
  function settle(saved: ModelChoice) {
    setSettled({ ...saved, apiKey: "", headers: undefined });
    keep(undefined);
  }
  return { draft, keep, settle };
}
