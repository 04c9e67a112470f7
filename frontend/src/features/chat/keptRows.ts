/** How many Apps stay alive out of view. Each is a whole page, with a page's memory. */
export const maxKeptApps = 8;

/**
 * Chooses the rows to mount: those in view, and the App rows that were in view most recently.
 * `kept` is the previous result's, oldest first. Rows come in order, so React never moves one.
 */
export function keepAppRows(inView: number[], kept: number[], isApp: (index: number) => boolean) {
  const away = kept.filter((index) => isApp(index) && !inView.includes(index)).slice(-maxKeptApps);
  return { rows: [...away, ...inView].sort((a, b) => a - b), kept: [...away, ...inView.filter(isApp)] };
}
