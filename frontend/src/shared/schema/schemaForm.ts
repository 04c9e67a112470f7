import { asNumber, exactJson } from "@/shared/exact";
import { asArray, asRecord, asString } from "@/shared/json";

/** One input of a tool's form. Every value is held as text; empty text leaves the argument out, or refuses its default. */
export interface FormField {
  name: string;
  label: string;
  description: string;
  kind: "string" | "number" | "integer" | "boolean" | "enum" | "choices" | "json";
  required: boolean;
  initial: string;
  /** The allowed values, of which an enum takes one and "choices" several. */
  choices: unknown[];
  choiceLabels: string[];
  minimum?: number | bigint;
  maximum?: number | bigint;
  /** Its own schema, with references followed. */
  schema: Schema;
}

type Schema = Record<string, unknown>;

// Bounds the chain of references, which may be a loop.
const maxDepth = 16;

/** Follows references within `root`, and looks through "this or null" to this. */
function resolve(value: unknown, root: unknown, depth = 0): Schema {
  const { $ref, anyOf, oneOf, allOf, ...own } = asRecord(value);
  if (depth > maxDepth) return own;
  if (typeof $ref === "string" && $ref.startsWith("#/")) {
    const path = $ref.slice(2).split("/");
    const target = path.reduce(
      (node, key) => asRecord(node)[key.replaceAll("~1", "/").replaceAll("~0", "~")],
      root,
    );
    return { ...resolve(target, root, depth + 1), ...own };
  }
  const options = asArray(anyOf ?? oneOf ?? allOf)
    .map(asRecord)
    .filter(({ type }) => type !== "null");
  if (options.length === 1) return { ...resolve(options[0], root, depth + 1), ...own };
  if (options.length > 1 && options.every((option) => "const" in option)) {
    return {
      enum: options.map((option) => option.const),
      enumNames: options.map((option) => option.title),
      ...own,
    };
  }
  return own;
}

function kindOf(schema: Schema): FormField["kind"] {
  if (asArray(schema.enum).length > 0) return "enum";
  const [type, ...others] = [schema.type].flat().filter((name) => name !== "null");
  const simple = type === "string" || type === "number" || type === "integer" || type === "boolean";
  return simple && others.length === 0 ? type : "json";
}

/** The text that stands for a value in a form. */
export function valueText(value: unknown): string {
  return typeof value === "string" ? value : exactJson(value);
}

function initialText(schema: Schema, kind: FormField["kind"], required: boolean): string {
  if (schema.default === undefined || schema.default === null)
    return kind === "boolean" && required ? "false" : "";
  if (kind === "choices") return exactJson(asArray(schema.default));
  return kind === "json" ? exactJson(schema.default, 2) : valueText(schema.default);
}

/** Lists the inputs for a tool's input schema, in the server's order. */
export function formFields(inputSchema: unknown): FormField[] {
  const root = resolve(inputSchema, inputSchema);
  const fields = Object.entries(asRecord(root.properties)).map(([name, property]) => {
    const schema = resolve(property, inputSchema);
    const listed = schema.type === "array" ? resolve(schema.items, inputSchema) : schema;
    const choices = asArray(listed.enum);
    const kind = listed !== schema && choices.length > 0 ? "choices" : kindOf(schema);
    const required = asArray(root.required).includes(name);
    return {
      name,
      label: asString(schema.title) || name,
      description: asString(schema.description),
      kind,
      required,
      initial: initialText(schema, kind, required),
      choices,
      choiceLabels: choices.map(
        (choice, index) => asString(asArray(listed.enumNames)[index]) || valueText(choice),
      ),
      minimum: asNumber(schema.minimum),
      maximum: asNumber(schema.maximum),
      schema,
    };
  });
  // An alphabetical order is that of the server's JSON encoder and not of its author.
  if (fields.some(({ name }, index) => name < (fields[index - 1]?.name ?? name))) return fields;
  return fields.sort((a, b) => Number(b.required) - Number(a.required));
}

const formatExamples = new Map([
  ["email", "name@example.com"],
  ["uri", "https://example.com"],
  ["date", "YYYY-MM-DD"],
  ["date-time", "YYYY-MM-DDThh:mm:ssZ"],
]);

/** What a field's text should look like, if it has a form of its own. */
export function exampleOf({ kind, schema }: FormField): string | undefined {
  if (kind !== "json") return formatExamples.get(asString(schema.format));
  return [schema.type].flat().includes("array") ? '["one", "two"]' : '{"name": "value"}';
}

type Parsed = { json: string } | { error: string };

function parseNumber(field: FormField, text: string): Parsed {
  const near = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  if (!Number.isFinite(near)) return { error: "Enter a number, such as 12 or 0.5." };
  const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : near;
  if (field.kind === "integer" && typeof value === "number") {
    if (!Number.isInteger(value)) return { error: "Enter a whole number." };
    if (!Number.isSafeInteger(value)) return { error: "Write a number this large in digits alone." };
  }
  if (value < (field.minimum ?? value)) return { error: `Enter ${field.minimum} or more.` };
  if (value > (field.maximum ?? value)) return { error: `Enter ${field.maximum} or less.` };
  return { json: String(value) };
}

function parse(field: FormField, text: string): Parsed {
  switch (field.kind) {
    case "string":
      return { json: JSON.stringify(text) };
    case "boolean":
      return { json: String(text === "true") };
    case "enum": {
      const choice = field.choices.find((value) => valueText(value) === text);
      return choice === undefined ? { error: "Choose one of the options." } : { json: exactJson(choice) };
    }
    case "choices":
    case "json":
      try {
        JSON.parse(text);
        // Sent as typed, because a round trip would round large numbers.
        return { json: text };
      } catch {
        return { error: `Enter JSON, such as ${exampleOf(field)}. Check the quotes, commas and brackets.` };
      }
    default:
      return parseNumber(field, text.trim());
  }
}

// Left out, a cleared field would get its default back.
const emptyValues: Partial<Record<FormField["kind"], string>> = { string: '""', choices: "[]" };

/**
 * Turns a form's texts into the call's arguments. `json` is good only if `errors`, by field name, is empty.
 * `cleared` is the JSON for a cleared default that has no empty value; without it that field is left out.
 */
export function formArguments(fields: FormField[], texts: Map<string, string>, cleared?: string) {
  const errors = new Map<string, string>();
  const members: string[] = [];
  for (const field of fields) {
    const text = texts.get(field.name) ?? field.initial;
    if ((field.kind === "string" ? text : text.trim()) === "") {
      const empty = emptyValues[field.kind] ?? cleared;
      if (field.required) errors.set(field.name, "This is required.");
      else if (field.initial && empty) members.push(`${JSON.stringify(field.name)}:${empty}`);
      continue;
    }
    const parsed = parse(field, text);
    if ("error" in parsed) errors.set(field.name, parsed.error);
    else members.push(`${JSON.stringify(field.name)}:${parsed.json}`);
  }
  return { json: `{${members.join(",")}}`, errors };
}
