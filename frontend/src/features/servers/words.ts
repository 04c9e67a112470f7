import type { Grant, Server, ServerConfinement, Tool } from "@/shared/api";
import { count } from "@/shared/count";

/** How many tools are on, and what their definitions cost. */
export function toolsSummary(tools: Tool[]): string {
  const on = tools.filter(({ off }) => !off);
  const tokens = on.reduce((sum, tool) => sum + tool.tokens, 0);
  return `${on.length < tools.length ? `${on.length} of ` : ""}${count(tools.length, "tool")}, about ${count(tokens, "token")}`;
}

/** Where a server came from. */
export function originOf({ source, via, importedFrom }: Server): string {
  if (source && via === "directory") return `Listed in the directory under ${source}`;
  if (source) return `Found on ${source}`;
  return importedFrom ? `Imported from ${importedFrom}` : "Added by hand";
}

const subjectTitles = new Map([
  ["apps", "Apps may call their server’s tools"],
  ["apps/sampling", "Apps may use your model"],
  ["App device", "Apps may use a device"],
  ["confined", "Commands and edits run confined"],
  ["confined_network", "Confined commands may use the network"],
]);

/** What a remembered approval allows. */
export function grantTitle({ subject, scope }: Grant): string {
  return [subjectTitles.get(subject) ?? subject, scope].filter(Boolean).join(": ");
}

/** What a local server can touch. With `hasForm`, paths are still to be entered. */
export function accessSummary({ on, granted = [], noNetwork }: ServerConfinement, hasForm: boolean): string {
  if (!on) return "Not confined: it can read and change all of your files.";
  const list = new Intl.ListFormat("en-GB");
  const paths = (only: boolean) =>
    granted.filter(({ readOnly = false }) => readOnly === only).map(({ path }) => path);
  const changes = [
    "a folder of its own",
    ...paths(false),
    ...(hasForm ? ["any path that you enter below"] : []),
  ];
  const reads = paths(true).length > 0 ? ` It can read ${list.format(paths(true))}.` : "";
  const network = noNetwork ? "It has no network." : "It can use the network.";
  return `Confined: it can change ${list.format(changes)}.${reads} It cannot open your other files. ${network}`;
}
