/** A length in ms, or the calendar month in UTC. */
export type Period = number | 'month';

/** Until a second tick shows the pace, a tick is taken to last this long. */
const FIRST_TICK_MS = 1000;
/** A step is a jump if it is longer than this, and several times the one before. */
const MIN_JUMP_MS = 5000;
const HOUR_MS = 3_600_000;

/** Turns the caller's clock into periods, units and ticks. Its own time never runs backwards. */
export class Calendar {
  period: Period;
  unitMs: number;
  /** All NaN before the first tick. */
  time = Number.NaN;
  periodStart = Number.NaN;
  periodEnd = Number.NaN;
  /** How long the current tick is expected to last. */
  tickMs = FIRST_TICK_MS;
  /** The time since the last tick. */
  stepMs = 0;
  /** Units since the period began. */
  unit = 0;
  /** The caller's time at the last tick, and its last step forward. */
  clock = Number.NaN;
  lastClockStep = FIRST_TICK_MS;

  constructor(period: Period, unitMs: number) {
    this.period = period;
    this.unitMs = unitMs;
  }

  copy(): Calendar {
    return Object.assign(new Calendar(this.period, this.unitMs), this);
  }

  /** When this tick ends, or the period if that is sooner. */
  get tickEnd(): number {
    return Math.min(this.periodEnd, this.time + this.tickMs);
  }

  isJump(now: number): boolean {
    return now - this.clock > Math.max(MIN_JUMP_MS, 4 * this.lastClockStep);
  }

  /** Takes up a period that began earlier, perhaps under another definition. */
  resume(periodStart: number, time: number): void {
    this.time = time;
    if (this.period !== 'month') {
      this.periodStart = periodStart;
      this.periodEnd = periodStart + this.period;
      return;
    }
    // Times that were moved from one clock to another may be a little off the month's own start.
    const [nearStart] = monthOf(periodStart + HOUR_MS);
    [this.periodStart, this.periodEnd] = monthOf(
      Math.abs(nearStart - periodStart) < HOUR_MS ? nearStart : time,
    );
  }

  /** Moves to the tick at `now`, and says what begins with it. */
  advance(now: number): 'period' | 'unit' | 'tick' {
    const step = now - this.clock;
    this.clock = now;
    if (step > 0) {
      // The shorter of two steps, so that one idle gap does not pass for the pace.
      this.tickMs = Math.min(step, this.lastClockStep);
      this.lastClockStep = step;
    }
    const then = this.time;
    if (Number.isNaN(this.time)) [this.periodStart, this.periodEnd] = this.#periodOf(now, now);
    if (!(now < this.time)) this.time = now;
    // After the clock has stepped back, time goes on at the clock's pace until it has caught up.
    else if (step > 0) this.time += step;
    this.stepMs = Number.isNaN(step) ? this.tickMs : this.time - then;

    const isNewPeriod = this.time >= this.periodEnd;
    if (isNewPeriod)
      [this.periodStart, this.periodEnd] = this.#periodOf(this.time, this.periodStart);
    const before = this.unit;
    this.unit = Math.floor((this.time - this.periodStart) / this.unitMs);
    return isNewPeriod ? 'period' : this.unit === before ? 'tick' : 'unit';
  }

  /** The start and end of the period that holds a time, given the start of an earlier one. */
  #periodOf(time: number, earlierStart: number): [number, number] {
    if (this.period === 'month') return monthOf(time);
    const start = earlierStart + this.period * Math.floor((time - earlierStart) / this.period);
    return [start, start + this.period];
  }
}

function monthOf(time: number): [start: number, end: number] {
  const date = new Date(time);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return [Date.UTC(year, month), Date.UTC(year, month + 1)];
}
