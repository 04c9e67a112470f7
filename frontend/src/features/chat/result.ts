import { asArray, asRecord, asString } from "@/shared/json";

/** A piece of a tool's result, ready to show. */
export type ResultPart = { kind: "text"; text: string } | { kind: "image"; src: string };

function readBlock(value: unknown): ResultPart {
  const block = asRecord(value);
  const source = block.type === "resource" ? asRecord(block.resource) : block;
  if (typeof source.text === "string") return { kind: "text", text: source.text };
  const mimeType = asString(source.mimeType);
  const data = asString(source.data ?? source.blob);
  // Only bytes that came in the result are drawn: no result can make the window request an address.
  if (data && /^image\/[\w.+-]+$/.test(mimeType))
    return { kind: "image", src: `data:${mimeType};base64,${data}` };
  const about = [block.type, source.uri, mimeType].map(asString).filter(Boolean);
  return { kind: "text", text: `[${about.join(" ") || "unknown content"}]` };
}

/** Reads an MCP CallToolResult, however malformed. */
export function readResult(result: unknown): { parts: ResultPart[]; structured: unknown } {
  const { content, structuredContent } = asRecord(result);
  return { parts: asArray(content).map(readBlock), structured: structuredContent ?? undefined };
}
