/** Until a second tick shows the pace, a tick is taken to last this long. */
const FIRST_TICK_MS = 1000;

/** Turns the caller's clock into periods, units and ticks. Its own time never runs backwards. */
export class Calendar {
  readonly periodMs: number;
  readonly unitMs: number;
  /** NaN before the first tick. */
  time = Number.NaN;
  periodStart = Number.NaN;
  /** How long the current tick is expected to last. */
  tickMs = FIRST_TICK_MS;
  /** The time since the last tick. */
  stepMs = 0;
  /** Units since the period began. */
  unit = 0;
  #clock = Number.NaN;
  #lastStep = FIRST_TICK_MS;

  constructor(periodMs: number, unitMs: number) {
    this.periodMs = periodMs;
    this.unitMs = unitMs;
  }

  /** How much of the period will have passed when this tick ends. */
  get elapsedMs(): number {
    return Math.min(this.periodMs, this.time - this.periodStart + this.tickMs);
  }

  /** Moves to the tick at `now`, and says what begins with it. */
  advance(now: number): 'period' | 'unit' | 'tick' {
    const step = now - this.#clock;
    this.#clock = now;
    if (step > 0) {
      // The shorter of two steps, so that one idle gap does not pass for the pace.
      this.tickMs = Math.min(step, this.#lastStep);
      this.#lastStep = step;
    }
    const then = this.time;
    if (Number.isNaN(this.time)) this.time = this.periodStart = now;
    else if (now >= this.time) this.time = now;
    // After the clock has stepped back, time goes on at the clock's pace until it has caught up.
    else if (step > 0) this.time += step;

    this.stepMs = Number.isNaN(step) ? this.tickMs : this.time - then;

    const periods = Math.floor((this.time - this.periodStart) / this.periodMs);
    this.periodStart += periods * this.periodMs;
    const before = this.unit;
    this.unit = Math.floor((this.time - this.periodStart) / this.unitMs);
    return periods > 0 ? 'period' : this.unit === before ? 'tick' : 'unit';
  }
}
