/** An @ with the name that is being typed after it. `start` and `end` are the whole word's place in the text. */
export interface Mention {
  typed: string;
  start: number;
  end: number;
}

// As in backend/folders/mentions.go: @name or @"a name" at the start of a word, so not an e-mail address.
const beforeCaret = /(?:^|[\s([])(@(?:"([^"\n]*)|([^\s"]*)))$/;
const maxLength = 1000;

/** The mention that the caret is in, if any. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const [, word, quoted, bare = ""] =
    beforeCaret.exec(text.slice(Math.max(0, caret - maxLength), caret)) ?? [];
  if (!word || /^\/(tool|fetch)\s/i.test(text)) return undefined;
  const rest = (quoted === undefined ? /^[^\s,;)\]]*/ : /^[^"\n@]*"/).exec(text.slice(caret))?.[0] ?? "";
  return { typed: quoted ?? bare, start: caret - word.length, end: caret + rest.length };
}

/** The text with `name` in place of a mention. After a folder the caret stays in the mention, to go on. */
export function complete(
  text: string,
  { start, end }: Mention,
  name: string,
): { text: string; caret: number } {
  const quote = /\s/.test(name) ? '"' : "";
  const head = `${text.slice(0, start)}@${quote}${name}`;
  const tail = text.slice(end);
  if (name.endsWith("/")) return { text: head + quote + tail, caret: head.length };
  const gap = /^[,;)\]]/.test(tail) ? "" : " ";
  return { text: head + quote + gap + tail.replace(/^ /, ""), caret: (head + quote + gap).length };
}
