/**
 * Splits a command line into words. Quotes group, and nothing is expanded. A backslash escapes only a quote
 * or a space, so Windows paths can be pasted as they are.
 */
export function splitCommandLine(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote = "";
  for (let index = 0; index < line.length; index++) {
    const char = line.charAt(index);
    const next = line.charAt(index + 1);
    const escapable = quote === "" ? /["' ]/.test(next) : quote === '"' && next === '"';
    if (char === "\\" && escapable) {
      word = (word ?? "") + next;
      index++;
    } else if (char === quote) {
      quote = "";
    } else if (!quote && (char === '"' || char === "'")) {
      quote = char;
      word ??= "";
    } else if (!quote && /\s/.test(char)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? "") + char;
    }
  }
  if (quote) throw new Error(`The command has an opening ${quote} with no closing one.`);
  return word === undefined ? words : [...words, word];
}

/** The reverse of `splitCommandLine`. */
export function joinCommandLine(words: string[]): string {
  return words
    .map((word) => (/^$|[\s"']|\\$/.test(word) ? `'${word.replaceAll("'", `'"'"'`)}'` : word))
    .join(" ");
}
