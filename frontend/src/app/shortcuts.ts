import { pauseMs } from "./slips";

const isMac = navigator.userAgent.includes("Mac");

/** Spells a shortcut as this system does. */
export function shortcutLabel(key: string): string {
  return isMac ? `⌘${key}` : `Ctrl+${key}`;
}

/**
 * The key pressed with Command or Control alone, in lower case, if the page is to act on it; else empty.
 * On Windows, Wails gives every such press to the native menu too, which has the same shortcuts,
 * but for plus and minus.
 */
export function shortcutKey(event: KeyboardEvent): string {
  const command = isMac ? event.metaKey : event.ctrlKey;
  if (!command || event.altKey) return "";
  // On many keyboards plus takes Shift, and shares its key with the equals sign.
  if (event.key === "+" || event.key === "=") return "+";
  if (event.key === "-") return "-";
  if (navigator.userAgent.includes("Windows")) return "";
  return event.shiftKey && event.key !== "0" ? "" : event.key.toLowerCase();
}

/** Reports whether a press of Escape has nothing to close or end but the turn. */
function isSpareEscape(event: KeyboardEvent): boolean {
  if (event.key !== "Escape" || event.defaultPrevented || event.repeat) return false;
  // WebKit marks the press that ends an input method's composition only by its code.
  if (event.isComposing || event.keyCode === 229) return false;
  if (document.querySelector("[role$=dialog], [role=menu], [data-mode=fullscreen]")) return false;
  const editor =
    event.target instanceof Element ? event.target.closest("form, input, textarea, select") : null;
  return !editor || editor.id === "composer" || editor.querySelector("#composer") !== null;
}

/** Reports each spare Escape, but for the second press of two, which was meant for what the first has closed. */
export function onSpareEscape(handle: (event: KeyboardEvent) => void): () => void {
  let lastEscape: number | undefined;
  let isSecond = false;
  // It listens ahead of the page, where a control may keep its Escape to itself.
  const note = (event: Event) => {
    isSecond = lastEscape !== undefined && event.timeStamp - lastEscape < pauseMs;
    lastEscape = (event as KeyboardEvent).key === "Escape" ? event.timeStamp : undefined;
  };
  const press = (event: KeyboardEvent) => {
    if (!isSecond && isSpareEscape(event)) handle(event);
  };
  const listening = new AbortController();
  const { signal } = listening;
  window.addEventListener("keydown", note, { capture: true, signal });
  window.addEventListener("pointerdown", note, { capture: true, signal });
  window.addEventListener("keydown", press, { signal });
  return () => listening.abort();
}
