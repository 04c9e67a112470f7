import { expect, test } from "vitest";
import { formArguments, formFields } from "./schemaForm";

const fields = formFields({
  required: ["name"],
  $defs: { size: { enum: [1, 2] }, loop: { $ref: "#/$defs/loop" } },
  properties: {
    count: { type: ["null", "integer"], default: 3, minimum: 1 },
    name: { type: "string" },
    size: { anyOf: [{ $ref: "#/$defs/size" }, { type: "null" }] },
    loud: { type: "boolean" },
    tree: { $ref: "#/$defs/loop" },
  },
});
const fill = (texts: Record<string, string>) => formArguments(fields, new Map(Object.entries(texts)));

test("each property gets its kind of input, in the server's order", () => {
  expect(fields.map(({ name, kind }) => `${name}:${kind}`)).toEqual([
    "count:integer",
    "name:string",
    "size:enum",
    "loud:boolean",
    "tree:json",
  ]);
});

test("of names that an encoder has sorted, the required ones come first", () => {
  const sorted = formFields({ required: ["c"], properties: { a: {}, b: {}, c: {} } });
  expect(sorted.map(({ name }) => name)).toEqual(["c", "a", "b"]);
});

test("defaults are sent and empty optional inputs are not", () => {
  expect(fill({ name: "x" })).toEqual({ json: '{"count":3,"name":"x"}', errors: new Map() });
});

test("values keep their types, and JSON its digits", () => {
  expect(fill({ name: "1", count: "", size: "2", loud: "false", tree: "[9007199254740993]" }).json).toBe(
    '{"name":"1","size":2,"loud":false,"tree":[9007199254740993]}',
  );
});

test.each([
  ["name", ""],
  ["count", "1.5"],
  ["count", "0"],
  ["count", "0x10"],
  ["size", "3"],
  ["tree", "{"],
])("%s refuses %j", (name, text) => {
  expect([...fill({ name: "x", [name]: text }).errors.keys()]).toEqual([name]);
});

test("titled choices and lists of choices are offered by title and sent by value", () => {
  const options = [
    { const: "r", title: "Red" },
    { const: "g", title: "Green" },
  ];
  const fields = formFields({
    properties: {
      one: { oneOf: options },
      many: { type: "array", items: { anyOf: options }, default: ["g"] },
    },
  });
  expect(fields.map(({ kind, choiceLabels }) => [kind, ...choiceLabels])).toEqual([
    ["enum", "Red", "Green"],
    ["choices", "Red", "Green"],
  ]);
  expect(formArguments(fields, new Map([["one", "r"]])).json).toBe('{"one":"r","many":["g"]}');
});
