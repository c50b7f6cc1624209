/** The quota cannot be met, even with all the thinning and slowing that is allowed. */
export interface Shortfall {
  /** The smallest rate that can be reached, as measured in the last seconds. */
  readonly leastBytesPerSecond: number;
  readonly quotaBytesPerSecond: number;
}

/** At the slowest, everything is sent once in this time, so that is what a measurement covers. */
const WINDOW_MS = 1000;

/** Measures the least that could have been sent: what was spent, less what could still have been saved. */
export class ShortfallMeter {
  /** In bytes a ms: the less of the last two windows' rates, so that one burst is no shortfall. Undefined until there are two. */
  leastRate: number | undefined;
  #lastRate: number | undefined;
  #windowBytes = 0;
  #windowMs = 0;
  #ticks = 0;

  /** `stepMs` is how long the last tick has lasted. `unsavedBytes` is what the coming one could save, and will not. */
  beginTick(stepMs: number, unsavedBytes: number): void {
    // The first tick is left out, since it is all snapshots.
    if (++this.#ticks <= 2) this.#windowBytes = 0;
    else this.#windowMs += stepMs;
    if (this.#windowMs >= WINDOW_MS) {
      const rate = Math.max(0, this.#windowBytes / this.#windowMs);
      if (this.#lastRate !== undefined) this.leastRate = Math.min(rate, this.#lastRate);
      this.#lastRate = rate;
      this.#windowBytes = this.#windowMs = 0;
    }
    this.#windowBytes -= unsavedBytes;
  }

  spend(bytes: number): void {
    this.#windowBytes += bytes;
  }
}
