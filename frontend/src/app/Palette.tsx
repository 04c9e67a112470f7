import { Command as Menu } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { chatTitle, shelfNotes, useChats } from "@/shared/chats";
import { usePins } from "@/shared/pins";
import { bestFirst, fold, rankOf } from "@/shared/rank";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";
import { type Command, currentCommands } from "./commands";
import { shortcutLabel } from "./shortcuts";

const chatsAtFirst = 4;
const pinsAtFirst = 3;
const chatsFound = 30;

/** A row of the palette. One with a note is of a chat outside the main list. */
type Entry = Command & { note?: string };

function chatCommands(): Entry[] {
  const { chats, activeId } = useChats.getState();
  return (chats ?? [])
    .filter(({ id }) => id !== activeId)
    .map((chat) => ({
      id: `chat-${chat.id}`,
      label: chatTitle(chat),
      note: chat.shelf && shelfNotes[chat.shelf],
      run: ({ showChat }) => showChat(chat.id),
    }));
}

function pinCommands(): Entry[] {
  const { pins, openId } = usePins.getState();
  return pins
    .filter(({ id }) => id !== openId)
    .map(({ id, scope, name }) => ({ id: scope, label: name, run: ({ showPin }) => showPin(id) }));
}

/** Finds a command, a pinned App or a chat by the words of its name. */
export default function Palette({
  onRun,
  onClose,
}: {
  onRun: (command: Command) => void;
  onClose: () => void;
}) {
  const [query, setQuery] = useState("");
  const [commands] = useState(() => currentCommands().filter(({ id }) => id !== "palette"));
  const [chats] = useState(chatCommands);
  const [pins] = useState(pinCommands);
  const [opener] = useState(() => document.activeElement);

  const words = fold(query).split(/\s+/).filter(Boolean);
  const matches = ({ label }: Command) => words.every((word) => fold(label).includes(word));
  const find = (among: Entry[]) => bestFirst(among.filter(matches), query, ({ label }) => label);
  const listed = chats.filter(({ note }) => !note);
  const shelved = chats.filter(({ note }) => note);
  const foundChats = {
    heading: "Chats",
    found: query ? [...find(listed), ...find(shelved)].slice(0, chatsFound) : listed.slice(0, chatsAtFirst),
  };
  const foundCommands = { heading: "Commands", found: find(commands) };
  const bestRank = ({ found: [best] }: { found: Command[] }) =>
    best ? rankOf(best.label, query) : Number.POSITIVE_INFINITY;
  const isExact = (group: { found: Command[] }) => bestRank(group) === 0;
  const chatsFirst = !query || (isExact(foundChats) && !isExact(foundCommands));
  const foundPins = { heading: "Pinned Apps", found: query ? find(pins) : pins.slice(0, pinsAtFirst) };
  const others = chatsFirst ? [foundChats, foundCommands] : [foundCommands, foundChats];
  // The latest chat stays first until something is typed.
  const pinsFirst = query && others.every((group) => bestRank(foundPins) <= bestRank(group));
  const ordered = pinsFirst ? [foundPins, ...others] : [...others.slice(0, 1), foundPins, ...others.slice(1)];
  const groups = ordered.filter(({ found }) => found.length);

  const choose = (command: Command) => {
    // The command starts from where the user was, and may then move the focus itself.
    onClose();
    if (opener instanceof HTMLElement) opener.focus();
    onRun(command);
  };

  return (
    <Dialog
      data-testid="palette"
      aria-describedby={undefined}
      className="mt-[8vh] max-w-lg self-start"
      onClose={onClose}
    >
      <DialogTitle className="sr-only">Command palette</DialogTitle>
      <Menu label="Command or chat" shouldFilter={false} vimBindings={false} loop className="min-w-0 flex-1">
        <div className="flex h-11 items-center gap-2 border-b border-line px-4">
          <Search className="text-faint" />
          <Menu.Input
            value={query}
            onValueChange={setQuery}
            placeholder="Type a command or a chat’s title"
            className="min-w-0 flex-1 text-md outline-none"
          />
        </div>
        <Menu.List
          hidden={groups.length === 0}
          className="max-h-[min(22rem,65vh)] scroll-py-2 overflow-y-auto p-2"
        >
          {groups.map(({ heading, found }) => (
            <Menu.Group key={heading} heading={<p className="px-2 py-1.5 text-xs text-faint">{heading}</p>}>
              {found.map((command) => (
                <Menu.Item
                  key={command.id}
                  value={command.id}
                  onSelect={() => choose(command)}
                  className="flex h-7.5 cursor-default items-center justify-between gap-3 rounded-md px-2 aria-selected:bg-fill"
                >
                  <span className="truncate">{command.label}</span>
                  {command.note && <span className="text-xs text-faint">{command.note}</span>}
                  {command.key && (
                    <kbd className="font-sans text-xs text-faint">
                      {shortcutLabel(command.key.toUpperCase())}
                    </kbd>
                  )}
                </Menu.Item>
              ))}
            </Menu.Group>
          ))}
        </Menu.List>
        {groups.length === 0 && (
          <p role="status" className="px-4 py-6 text-center text-faint">
            No command or title matches. {shortcutLabel("F")} searches inside chats.
          </p>
        )}
      </Menu>
    </Dialog>
  );
}
