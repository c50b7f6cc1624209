export const QUARTER_HOUR_MS = 900_000;
export const QUARTERS_IN_DAY = 96;

/** How much of what was known of a quarter of an hour is left when another day has shown it. */
const MEMORY = 0.5;

/** Learns the demand in each quarter of an hour of the day, as a moving average over the past days. */
export class DailyDemand {
  /** The demand in bytes a second, by the quarter's number modulo 96; null for a quarter that has not been seen. */
  readonly #rates: (number | null)[] = new Array(QUARTERS_IN_DAY).fill(null);
  /** The quarter that is being measured, counted from the time 0. */
  #quarter = Number.NaN;
  #bytes = 0;
  #ms = 0;

  /** Restores the demand from what `ratesFrom` gave for the same moment, which may now be on another clock. */
  static restore(rates: readonly (number | null)[], timeMs: number): DailyDemand {
    const demand = new DailyDemand();
    for (const [i, rate] of rates.entries())
      demand.#rates[indexOf(timeMs + i * QUARTER_HOUR_MS)] = rate;
    return demand;
  }

  get hasSeenADay(): boolean {
    return !this.#rates.includes(null);
  }

  /** The expected demand at a time, in bytes a ms. */
  rateAt(timeMs: number): number {
    return (this.#rates[indexOf(timeMs)] ?? 0) / 1000;
  }

  /** The rates for the day that begins with the quarter of a time; null if none is known. */
  ratesFrom(timeMs: number): (number | null)[] | null {
    const rates = this.#rates.map((_, i) => this.#rates[indexOf(timeMs + i * QUARTER_HOUR_MS)]);
    // The present quarter would otherwise stay unknown for a server that restarts in it every day.
    if (this.#ms > 0) rates[0] ??= (1000 * this.#bytes) / this.#ms;
    return rates.some((rate) => rate !== null) ? rates : null;
  }

  /** Spreads some demand over the time that it covers. Says whether that has completed a quarter. */
  add(bytes: number, fromMs: number, untilMs: number): boolean {
    const perMs = bytes / (untilMs - fromMs);
    let hasCompleted = false;
    for (let at = Math.max(fromMs, untilMs - QUARTERS_IN_DAY * QUARTER_HOUR_MS); at < untilMs; ) {
      const quarter = Math.floor(at / QUARTER_HOUR_MS);
      if (quarter !== this.#quarter) this.#complete();
      this.#quarter = quarter;
      const end = Math.min(untilMs, (quarter + 1) * QUARTER_HOUR_MS);
      this.#bytes += perMs * (end - at);
      this.#ms += end - at;
      if (end === (quarter + 1) * QUARTER_HOUR_MS) hasCompleted = this.#complete();
      at = end;
    }
    return hasCompleted;
  }

  #complete(): boolean {
    if (this.#ms === 0) return false;
    const index = indexOf(this.#quarter * QUARTER_HOUR_MS);
    const rate = (1000 * this.#bytes) / this.#ms;
    this.#rates[index] = MEMORY * (this.#rates[index] ?? rate) + (1 - MEMORY) * rate;
    this.#bytes = this.#ms = 0;
    return true;
  }
}

function indexOf(timeMs: number): number {
  const index = Math.floor(timeMs / QUARTER_HOUR_MS) % QUARTERS_IN_DAY;
  return index < 0 ? index + QUARTERS_IN_DAY : index;
}
