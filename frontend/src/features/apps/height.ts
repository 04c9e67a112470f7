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

// Added once to the height of an App that may be measuring its frame. Only such an App answers with it.
const PROBE = 3;

/**
 * Follows one App's wishes for height. An App of `height: 100%` plus a margin reports its frame's height
 * plus that margin, whatever it is given; it gets its earlier height back, and that report is ignored.
 */
export class HeightFollower {
  private run = { step: 0, length: 0, from: 0 };
  private echo?: number;

  constructor(private height: number) {}

  /** The frame's height, now that the App has asked for `wanted`. */
  next(wanted: number | undefined): number {
    const fitted = fitHeight(wanted);
    if (wanted === undefined || fitted === undefined) return this.height;
    const step = Math.ceil(wanted) - this.height;
    if (step !== this.run.step) this.run = { step, length: 0, from: this.height };
    if (fitted === this.height || step === this.echo) return this.height;

    this.run.length++;
    if (this.run.length === 1) this.height = fitted;
    else if (this.run.length === 2) this.height = Math.min(fitted + PROBE, MAX_HEIGHT);
    else {
      this.echo = step;
      this.height = this.run.from;
    }
    return this.height;
  }
}
