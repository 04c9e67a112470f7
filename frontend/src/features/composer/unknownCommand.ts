import type { SlashCommand } from "@/shared/api";

const commandShape = /^\/\p{L}[\p{L}\p{N}_:-]*$/u;

/** A message's first word, if that looks like a command and is none. A path and a server's /SERVER__PROMPT pass. */
export function unknownCommand(text: string, commands: SlashCommand[]): string | undefined {
  const [word = ""] = text.trim().split(/\s/, 1);
  const isKnown = word.includes("__") || commands.some(({ name }) => name === word.toLowerCase());
  return commandShape.test(word) && !isKnown ? word : undefined;
}
