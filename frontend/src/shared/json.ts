/** Reads untrusted JSON as an object; anything else reads as an empty one. */
export function asRecord(value: unknown): Record<string, unknown> {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? (value as Record<string, unknown>) : {};
}

/** Reads untrusted JSON as an array; anything else reads as an empty one. */
export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Reads untrusted JSON as a string; anything else reads as an empty one. */
export function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}
