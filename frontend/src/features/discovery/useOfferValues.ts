import { type RefObject, useState } from "react";
import type { Field, Nudge, Offer } from "@/shared/api";
import { keepDraft, useDraft } from "@/shared/chats";

/** The key has the address, so that a token typed for one is never filled in for another. */
function draftOf(offer: Offer, chatId?: string) {
  return { chatId, key: `offer/${offer.endpoint}`, secret: true };
}

/** Forgets what was typed into a nudge. */
export function discardValues({ offer, chatId }: Nudge): void {
  keepDraft(draftOf(offer, chatId), undefined);
}

/** What has been typed into an offer's form, which is kept until `discard`. */
export function useOfferValues(form: RefObject<HTMLFormElement | null>, offer: Offer, chatId?: string) {
  const [kept, keep] = useDraft<[string, string][]>(draftOf(offer, chatId));
  const values: ReadonlyMap<string, string> = new Map(kept);
  const [missing, setMissing] = useState<string[]>([]);

  function onChange(name: string, value: string) {
    keep([...new Map(values).set(name, value)]);
    setMissing(missing.filter((other) => other !== name));
  }

  /** Returns the values to install with. If a required one is blank, it points that out and returns nothing. */
  function collect(fields: Field[]): Record<string, string> | undefined {
    const entered = fields.map((field) => ({
      ...field,
      value: values.get(field.name)?.trim() || field.default || "",
    }));
    const blank = entered.filter(({ required, value }) => required && !value).map(({ name }) => name);
    setMissing(blank);
    if (blank.length === 0) return Object.fromEntries(entered.map(({ name, value }) => [name, value]));
    form.current?.querySelector<HTMLElement>(`[name="${CSS.escape(blank[0] ?? "")}"]`)?.focus();
    return undefined;
  }

  return { typed: { values, missing, onChange }, collect, discard: () => keep(undefined) };
}
