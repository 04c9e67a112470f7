const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " };

// Bounds the work on a hostile text. A page's title comes long before this.
const maxPageLength = 20_000;

/** Replaces a web page in an error's text with its title or else its words, as Go's `chat.WithoutHTML` does. */
export function withoutHtml(text: string): string {
  const start = text.search(/<(!doctype html|html|head|body|title|h1)[\s>]/i);
  if (start < 0 || !text.includes("</", start)) return text;
  const [page = "", rest = ""] = text.slice(start).split(/<\/html>/i);
  const head = page.slice(0, maxPageLength);
  const title = /<title[^<>]*>([^<]*)</i.exec(head)?.[1]?.trim();
  const words = (title || head)
    .replace(/<(script|style).*?(<\/\1>|$)|<[^>]*>?/gis, " ")
    .replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => entities[name] ?? "")
    .replace(/\s+/g, " ");
  return text.slice(0, start) + (words.trim() || "an empty web page") + rest;
}

/** Turns a rejection, such as a Go error's text, into a line to show. */
export function errorText(error: unknown): string {
  const text = withoutHtml(error instanceof Error ? error.message : String(error));
  // A leading path, host or setting key is left as it is spelled.
  return text.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());
}
