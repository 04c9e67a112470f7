/** The height of an App that has not asked for one. */
export const DEFAULT_HEIGHT = 340;

/** An App that is taller scrolls inside its frame. */
export const MAX_HEIGHT = 800;

const MIN_HEIGHT = 32;

/** The height to give an App that asks for `wanted`, or undefined if that is no height. */
export function fitHeight(wanted: number | undefined): number | undefined {
  // An App that has not drawn yet reports 0. Collapsing it would make the transcript jump twice.
  if (wanted === undefined || !(wanted > 0)) return undefined;
  return Math.min(Math.max(Math.ceil(wanted), MIN_HEIGHT), MAX_HEIGHT);
}
