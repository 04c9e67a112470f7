import { expect, test } from "vitest";
import { unknownCommand } from "./unknownCommand";

const commands = [{ name: "/fetch", usage: "URL", description: "" }];

test("a word that is meant as a command is named", () => {
  expect(unknownCommand("/clear", commands)).toBe("/clear");
  expect(unknownCommand(" /model\ngpt", commands)).toBe("/model");
});

test.each(["/FETCH x", "/notes__sum a=1", "/usr/bin/x is broken", "// note", "/main.go", "a /clear", ""])(
  "%j passes",
  (text) => expect(unknownCommand(text, commands)).toBeUndefined(),
);
