import { type FormEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { api } from "../api";
import { useDraft } from "../chats";
import { exactJson } from "../exact";
import { Field } from "../ui";
import { ArgumentInput } from "./ArgumentInput";
import { type FormField, formArguments, formFields } from "./schemaForm";

/**
 * A form for a JSON Schema: spread `formProps` on it and put `inputs` inside. Only values that fit are submitted.
 * What is typed is kept under `draft` until `discard`, as a secret, since any field may hold one.
 */
export function useSchemaForm(
  schema: unknown,
  draft: { chatId?: string; key: string },
  onSubmit: (json: string) => void,
  cleared?: string,
) {
  const fields = useMemo(() => formFields(schema), [schema]);
  const [typed, setTyped] = useDraft<[string, string][]>({ ...draft, secret: true });
  const texts = new Map(typed);
  const [refusals, setRefusals] = useState(0);
  const [faults, setFaults] = useState(new Map<string, string>());
  const checking = useRef(false);
  const textOf = (field: FormField) => texts.get(field.name) ?? field.initial;
  const ref = useRef<HTMLFormElement>(null);
  const { json, errors } = formArguments(fields, texts, cleared);

  useLayoutEffect(() => {
    if (refusals > 0) ref.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [refusals]);

  // Go checks formats and patterns, as it does for the terminal. A pattern could hang this page.
  async function submit(event: FormEvent) {
    event.preventDefault();
    if (checking.current) return;
    checking.current = true;
    const entered = fields.filter((field) => textOf(field) !== "");
    const schemas = exactJson(Object.fromEntries(entered.map(({ name, schema }) => [name, schema])));
    const found = await api.CheckForm(schemas, json).catch(() => ({})); // The server checks them too.
    // Drawn at once, so that a second press finds the caller busy.
    flushSync(() => {
      const next = new Map(Object.entries<string>(found));
      setFaults(next);
      if (errors.size > 0 || next.size > 0) setRefusals(refusals + 1);
      else onSubmit(json);
    });
    checking.current = false;
  }

  function edit({ name }: FormField, text: string) {
    setTyped([...new Map(texts).set(name, text)]);
    if (faults.has(name)) setFaults(new Map([...faults].filter(([other]) => other !== name)));
  }

  function errorOf({ name }: FormField) {
    const fault = faults.get(name);
    return errors.get(name) ?? (fault && `This ${fault}.`);
  }

  const inputs = fields.map((field) => (
    <Field
      key={field.name}
      label={field.label}
      hint={field.description}
      optional={!field.required}
      error={refusals > 0 ? errorOf(field) : undefined}
    >
      {(control) => (
        <ArgumentInput
          {...control}
          field={field}
          value={textOf(field)}
          onText={(text) => edit(field, text)}
        />
      )}
    </Field>
  ));
  const discard = () => setTyped(undefined);
  return { formProps: { ref, noValidate: true, onSubmit: submit }, inputs, edited: texts.size > 0, discard };
}
