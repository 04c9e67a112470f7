/** Turns a rejection, such as a Go error's text, into a line to show. */
export function errorText(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  // A leading path, host or setting key is left as it is spelled.
  return text.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());
}
