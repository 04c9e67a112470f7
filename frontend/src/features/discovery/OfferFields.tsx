import type { Offer, Field as OfferField } from "@/shared/api";
import { Field, Input, Select } from "@/shared/ui";
import { preview } from "./words";

interface OfferInputProps {
  field: OfferField;
  hint?: string;
  value: string;
  error?: string;
  onChange: (value: string) => void;
}

function OfferInput({ field, hint, value, error, onChange }: OfferInputProps) {
  const shared = {
    name: field.name,
    value,
    required: field.required,
    "data-testid": "nudge-field",
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <Field
      label={field.label || field.name}
      hint={hint}
      error={error}
      optional={!field.required && !field.default}
    >
      {(control) =>
        field.choices?.length ? (
          <Select {...control} {...shared}>
            {!field.default && <option value="">{field.required ? "Choose…" : "None"}</option>}
            {field.choices.map((choice) => (
              <option key={choice} value={choice}>
                {choice}
              </option>
            ))}
          </Select>
        ) : (
          <Input
            {...control}
            {...shared}
            type={field.secret ? "password" : "text"}
            placeholder={(!field.secret && field.default) || field.placeholder}
          />
        )
      }
    </Field>
  );
}

interface OfferFieldsProps {
  offer: Offer;
  values: ReadonlyMap<string, string>;
  /** The required fields that were blank at the last try. */
  missing: string[];
  onChange: (name: string, value: string) => void;
}

/** A card's inputs, and the address and headers that they make. */
export function OfferFields({ offer, values, missing, onChange }: OfferFieldsProps) {
  const fields = offer.fields ?? [];
  const headers = Object.entries(offer.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return (
    <>
      {offer.instructions && <p className="whitespace-pre-wrap wrap-anywhere">{offer.instructions}</p>}
      <div className="grid grid-cols-[repeat(auto-fit,minmax(12rem,1fr))] gap-x-3 gap-y-2">
        {fields.map((field) => (
          <OfferInput
            key={field.name}
            field={field}
            hint={field.description === offer.instructions ? undefined : field.description}
            value={values.get(field.name) ?? field.default ?? ""}
            error={missing.includes(field.name) ? "Fill this in to connect." : undefined}
            onChange={(value) => onChange(field.name, value)}
          />
        ))}
      </div>
      <p
        data-testid="nudge-preview"
        className="whitespace-pre-wrap font-mono text-xs text-faint wrap-anywhere"
      >
        {[offer.endpoint, ...headers].map((line) => preview(line, fields, values)).join("\n")}
      </p>
    </>
  );
}
