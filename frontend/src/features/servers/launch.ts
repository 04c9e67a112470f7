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

/** Reads one `name=value` or `name: value` to a line. Errors quote no line, since it may hold a secret. */
export function parsePairs(text: string, separator: "=" | ":"): Record<string, string> {
  const what = separator === "=" ? "environment" : "headers";
  const pairs = new Map<string, string>();
  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    const line = raw.trim();
    if (!line || line.startsWith("#")) continue;
    const at = line.indexOf(separator);
    const name = line.slice(0, Math.max(at, 0)).trim();
    if (!/^\S+$/.test(name)) {
      const form = separator === "=" ? "NAME=value" : "Name: value";
      throw new Error(`Line ${index + 1} of the ${what} must look like ${form}.`);
    }
    if (pairs.has(name)) throw new Error(`Line ${index + 1} of the ${what} repeats ${name}.`);
    const value = line.slice(at + 1).trim();
    pairs.set(name, separator === "=" ? value.replace(/^(["'])(.*)\1$/, "$2") : value);
  }
  return Object.fromEntries(pairs);
}
