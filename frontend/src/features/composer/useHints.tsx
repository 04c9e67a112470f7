import {
  type KeyboardEvent,
  type RefObject,
  type SyntheticEvent,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { setDraft, useSetup } from "@/shared/chats";
import { reveal } from "@/shared/reveal";
import { type Hint, Hints } from "./Hints";
import { complete, mentionAt } from "./mention";
import { useCommands } from "./useCommands";
import { useFileNames } from "./useFileNames";

function hintOfFile(path: string): Hint {
  const cut = path.lastIndexOf("/", path.length - 2) + 1;
  return { value: path, name: reveal(path.slice(cut)), usage: reveal(path.slice(0, cut)) };
}

/** Completes a command after / and a file after @. It returns the list, and the props that tie the text area to it. */
export function useHints(chatId: string, text: string, input: RefObject<HTMLTextAreaElement | null>) {
  const id = useId();
  const { folder = "" } = useSetup();
  const [cursor, setCursor] = useState(0);
  const [closed, setClosed] = useState(false);
  // Where the caret is, while the text area has the focus.
  const [caret, setCaret] = useState<number>();
  // An Enter or Tab that came before the names did.
  const [early, setEarly] = useState("");
  const caretToSet = useRef<number>(undefined);

  const { matches, gaps = "", current } = useCommands(chatId, text);
  const mention = closed || caret === undefined ? undefined : mentionAt(text, caret);
  const { names, note: fileNote, pending } = useFileNames(folder, mention?.typed);
  const note = mention || closed ? fileNote : gaps;
  const commands = closed ? [] : matches.map((command) => ({ ...command, value: command.name }));
  const hints: Hint[] = mention ? names.map(hintOfFile) : commands;
  const index = cursor % hints.length;
  const chosen = hints[index];

  function edit(value: string, at: number) {
    setDraft(chatId, value);
    setCaret(at);
    setCursor(0);
    setClosed(false);
    setEarly("");
  }

  function pick({ value }: Hint) {
    const next = mention ? complete(text, mention, value) : { text: `${value} `, caret: value.length + 1 };
    caretToSet.current = next.caret;
    edit(next.text, next.caret);
  }

  useLayoutEffect(() => {
    if (caretToSet.current !== undefined)
      input.current?.setSelectionRange(caretToSet.current, caretToSet.current);
    caretToSet.current = undefined;
  });

  const actOnEarlyKey = useEffectEvent(() => {
    setEarly("");
    if (!mention) return;
    if (chosen) pick(chosen);
    else if (early === "Enter") input.current?.form?.requestSubmit();
  });
  useEffect(() => {
    if (early && !pending) actOnEarlyKey();
  }, [early, pending]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.shiftKey || !(chosen || mention || note)) return;
    const accepts = event.key === "Enter" || event.key === "Tab";
    if (event.key === "Escape") setClosed(true);
    else if (accepts && pending) setEarly(event.key);
    else if (!chosen) return;
    else if (accepts) pick(chosen);
    else if (event.key === "ArrowDown") setCursor(cursor + 1);
    else if (event.key === "ArrowUp") setCursor(cursor + hints.length - 1);
    else return;
    event.preventDefault();
  }

  return {
    edit,
    /** The prompt whose arguments are being typed, if any. */
    prompt: current,
    list: (chosen || note) && (
      <Hints
        id={id}
        label={mention ? "Files" : "Commands"}
        hints={hints}
        chosen={index}
        note={note}
        onPick={pick}
      />
    ),
    inputProps: {
      "aria-controls": chosen && id,
      "aria-activedescendant": chosen && id + index,
      onKeyDown,
      onSelect: ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>) =>
        setCaret(currentTarget.selectionEnd),
      onBlur: () => setCaret(undefined),
    },
  };
}
