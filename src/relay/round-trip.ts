/** How often a link is measured. */
export const PROBE_MS = 500;

/** The estimate rises when this many samples in a row are well above it, and falls when this many are well below. */
const SAMPLES = { toRise: 2, toFall: 8 } as const;
const MARGIN = { share: 0.25, ms: 5 } as const;
/** A probe that is this much later than twice the estimate shows that the link has turned slow. */
const LATE_MS = 250;

/** A link's round trip, with hysteresis: it changes only for a large and lasting difference, so that trees do not flap. */
export class RoundTrip {
  /** Undefined until the first sample. */
  ms: number | undefined;
  #samples: number[] = [];

  add(sampleMs: number): void {
    this.#samples = [...this.#samples.slice(1 - SAMPLES.toFall), sampleMs];
    const least = Math.min(...this.#samples.slice(-SAMPLES.toRise));
    const most = Math.max(...this.#samples);
    if (this.ms === undefined || isWellAbove(least, this.ms)) this.ms = least;
    else if (isWellAbove(this.ms, most)) this.ms = most;
  }

  /** Takes the age of a probe that is still unanswered. */
  onWaiting(waitedMs: number): void {
    if (this.ms === undefined || waitedMs <= 2 * this.ms + LATE_MS) return;
    this.ms = waitedMs;
    this.#samples = [waitedMs];
  }
}

function isWellAbove(ms: number, otherMs: number): boolean {
  return ms > otherMs * (1 + MARGIN.share) + MARGIN.ms;
}
