import type { Item, ToolCall } from "@/shared/api";
import { asRecord } from "@/shared/json";
import { hasFailed } from "./status";

/** What a kind of call did. `names` matches Dowser's own tools and those of external agents. */
interface Deed {
  names: RegExp;
  verb: string;
  one: string;
  many: string;
}

const deeds: Deed[] = [
  { names: /^read(_file)?$/, verb: "read", one: "file", many: "files" },
  { names: /^(edit|write)(_file)?$/, verb: "changed", one: "file", many: "files" },
  { names: /^(list_files|list|ls)$/, verb: "listed", one: "folder", many: "folders" },
  { names: /^(search(_files)?|grep|glob)$/, verb: "made", one: "search", many: "searches" },
  { names: /^(web_?)?fetch$/, verb: "fetched", one: "page", many: "pages" },
  { names: /(^|_)(shell|bash|execute)$/, verb: "ran", one: "command", many: "commands" },
];
const otherDeed: Deed = { names: /^/, verb: "made", one: "tool call", many: "tool calls" };

function deedOf(call: ToolCall, status: Item["status"]): Deed {
  // A command that fails has run. Any other call that fails has not read or changed anything.
  if (call.server || (status !== "done" && !call.output)) return otherDeed;
  const name = call.output ? "shell" : call.catalogName.toLowerCase();
  return deeds.find(({ names }) => names.test(name)) ?? otherDeed;
}

/** Says what a run of calls did, as in "Read 5 files, ran 3 commands", and counts those that went wrong. */
export function summarize(members: Item[]): { text: string; failed: number; unfinished: string } {
  const subjects = new Map<Deed, Set<unknown>>();
  for (const { id, call, status } of members) {
    if (!call) continue;
    const deed = deedOf(call, status);
    const { path, file_path, filePath } = asRecord(call.arguments);
    // Three edits of one file are one changed file.
    const subject = deed.one === "file" || deed.one === "folder" ? (path ?? file_path ?? filePath ?? id) : id;
    subjects.set(deed, (subjects.get(deed) ?? new Set()).add(subject));
  }
  const text = [...deeds, otherDeed]
    .flatMap((deed) => {
      const count = subjects.get(deed)?.size;
      const other = deed === otherDeed && subjects.size > 1 ? "other " : "";
      return count ? `${deed.verb} ${count} ${other}${count === 1 ? deed.one : deed.many}` : [];
    })
    .join(", ");
  const calls = members.filter(({ call }) => call);
  const counted = (status: Item["status"], word: string) => {
    const count = calls.filter((item) => item.status === status).length;
    return count > 0 ? [`${count} ${word}`] : [];
  };
  return {
    text: text.charAt(0).toUpperCase() + text.slice(1),
    failed: calls.filter(({ call, status }) => hasFailed(call, status)).length,
    unfinished: [...counted("denied", "denied"), ...counted("cancelled", "stopped")].join(", "),
  };
}
