import { type FormEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useDraft } from "../chats";
import { Field } from "../ui";
import { ArgumentInput } from "./ArgumentInput";
import { formArguments, formFields } from "./schemaForm";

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
  const ref = useRef<HTMLFormElement>(null);
  const { json, errors } = formArguments(fields, texts, cleared);

  useLayoutEffect(() => {
    if (refusals > 0) ref.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [refusals]);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (errors.size > 0) setRefusals(refusals + 1);
    else onSubmit(json);
  }

  const inputs = fields.map((field) => (
    <Field
      key={field.name}
      label={field.label}
      hint={field.description}
      optional={!field.required}
      error={refusals > 0 ? errors.get(field.name) : undefined}
    >
      {(control) => (
        <ArgumentInput
          {...control}
          field={field}
          value={texts.get(field.name) ?? field.initial}
          onText={(text) => setTyped([...new Map(texts).set(field.name, text)])}
        />
      )}
    </Field>
  ));
  const discard = () => setTyped(undefined);
  return { formProps: { ref, noValidate: true, onSubmit: submit }, inputs, edited: texts.size > 0, discard };
}
