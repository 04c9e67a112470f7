// A block of a reply as a file.

const extensions: Record<string, string> = {
  bash: "sh",
  batch: "bat",
  "c#": "cs",
  "c++": "cpp",
  clojure: "clj",
  console: "txt",
  csharp: "cs",
  elixir: "ex",
  erlang: "erl",
  golang: "go",
  haskell: "hs",
  javascript: "js",
  julia: "jl",
  kotlin: "kt",
  latex: "tex",
  markdown: "md",
  math: "tex",
  mermaid: "mmd",
  "objective-c": "m",
  objectivec: "m",
  ocaml: "ml",
  output: "txt",
  perl: "pl",
  plain: "txt",
  plaintext: "txt",
  powershell: "ps1",
  protobuf: "proto",
  python: "py",
  python3: "py",
  ruby: "rb",
  rust: "rs",
  shell: "sh",
  terraform: "tf",
  text: "txt",
  typescript: "ts",
};

const wholeNames: Record<string, string> = {
  cmake: "CMakeLists.txt",
  docker: "Dockerfile",
  dockerfile: "Dockerfile",
  make: "Makefile",
  makefile: "Makefile",
};

const stems: Record<string, string> = {
  csv: "data",
  html: "page",
  json: "data",
  md: "document",
  mmd: "diagram",
  sh: "script",
  sql: "query",
  svg: "image",
  txt: "text",
};

const lookUp = (table: Record<string, string>, key: string) =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** The language of a fence, and a name to save it under: its own, as in `go:main.go` or `title="main.go"`, if it has one. */
export function readFence(word: string, meta = ""): { language: string; fileName: string } {
  const [first = "", afterColon] = word.split(":");
  const language = first.toLowerCase().replace(/.*\./, "");
  const titled = /\b(?:title|file|filename|name)=(?:"([^"]+)"|'([^']+)'|(\S+))/.exec(meta)?.slice(1) ?? [];
  const own = [afterColon, ...titled, first, meta].find((name) => name && /^[^=]*\w\.\w{1,10}$/.test(name));
  // Most languages are named as their files end.
  const extension = lookUp(extensions, language) ?? (/^[a-z\d]{1,10}$/.test(language) ? language : "txt");
  const usual = lookUp(wholeNames, language) ?? `${lookUp(stems, extension) ?? "code"}.${extension}`;
  return { language, fileName: own ?? usual };
}

// A spreadsheet would run such a cell as a formula. A number with a sign is none.
const formula = /^[=@]|^[+-](?![\p{Sc}\d\s.,%]*$)/u;

/** Rows as CSV. The byte order mark is what makes Excel read it as UTF-8. */
export function csvOf(rows: string[][]): string {
  const field = (cell: string) => {
    const text = formula.test(cell) ? `'${cell}` : cell;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return `\uFEFF${rows.map((row) => `${row.map(field).join(",")}\r\n`).join("")}`;
}
