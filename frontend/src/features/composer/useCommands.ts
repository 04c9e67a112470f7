import { useCallback } from "react";
import { api, type Prompt, type SlashCommand } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { bestFirst } from "@/shared/rank";
import { useData } from "@/shared/useData";

const maxHints = 50;

function commandOf({ command, description = "", arguments: fields }: Prompt): SlashCommand {
  const usage = fields.map(({ name, required }) => (required ? `${name}="…"` : `[${name}="…"]`)).join(" ");
  return { name: `/${command}`, usage, description };
}

/** The commands that `text` could become, and the prompt whose arguments are being typed, if any. */
export function useCommands(chatId: string, text: string) {
  const builtIn = useChats((state) => state.slashCommands);
  const wanted = text.startsWith("/");
  const { data } = useData(
    useCallback(async () => (wanted ? api.Prompts(chatId) : undefined), [chatId, wanted]),
    "servers",
  );
  if (!wanted) return { matches: [] };
  const prompts = (data?.prompts ?? []).map(commandOf);
  const typed = text.toLowerCase();
  const matches = [
    ...builtIn.filter(({ name }) => name.startsWith(typed)),
    ...prompts.filter(({ name }) => name.toLowerCase().includes(typed.slice(1))),
  ];
  return {
    matches: bestFirst(matches, typed.slice(1), ({ name }) => name.slice(1)).slice(0, maxHints),
    /** Why some prompts are missing, while a command's name is being typed. */
    gaps: /\s/.test(text) ? "" : data?.gaps?.join(" "),
    current: prompts.find(({ name }) => text.startsWith(`${name} `)),
  };
}
