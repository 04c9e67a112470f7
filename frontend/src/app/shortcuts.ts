const isMac = navigator.userAgent.includes("Mac");

/** Spells a shortcut as this system does. */
export function shortcutLabel(key: string): string {
  return isMac ? `⌘${key}` : `Ctrl+${key}`;
}

/** The key pressed with Command or Control alone, in lower case; empty for any other press. */
export function shortcutKey(event: KeyboardEvent): string {
  const command = isMac ? event.metaKey : event.ctrlKey;
  return command && !event.altKey && !event.shiftKey ? event.key.toLowerCase() : "";
}
