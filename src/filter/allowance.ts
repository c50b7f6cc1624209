import { type DailyDemand, QUARTER_HOUR_MS } from './daily-demand.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** At least this share is spread evenly, for the hours in which nobody is expected. */
const MIN_EVEN_SHARE = 0.02;
/** A learned demand is allowed for up to this many times. The rest is spread evenly, since a quiet day says little of a busy one. */
const MAX_GROWTH = 1.25;
/** With a profile, spending may run ahead of it by this share of what is left, since no day is quite like the last. */
const HEADROOM = 0.01;

/** What is to be spread: the bytes from `spent` up to `quota`, over the time from `fromMs` to `untilMs`. */
export interface Span {
  readonly fromMs: number;
  readonly untilMs: number;
  readonly spent: number;
  readonly quota: number;
}

/** How much of a period's quota may have been spent by each time: a rising line, with a bend at each quarter of an hour. */
export class Allowance {
  /** The demand that is expected in the span, in bytes; undefined unless it was learned. */
  readonly expectedBytes: number | undefined;
  readonly #span: Span;
  /** At each bend: the time, and the bytes. */
  readonly #times: number[];
  readonly #bytes: number[];

  /** `demandAt` is in any unit, unless it `isLearned`: then in bytes a ms. Without it, the line is straight. */
  private constructor(span: Span, demandAt?: (timeMs: number) => number, isLearned = false) {
    const { fromMs, untilMs, spent, quota } = span;
    const times = [fromMs];
    const demands = [0];
    for (let at = fromMs; demandAt && at < untilMs; ) {
      const end = Math.min(untilMs, (Math.floor(at / QUARTER_HOUR_MS) + 1) * QUARTER_HOUR_MS);
      demands.push(demands[demands.length - 1] + demandAt(at) * (end - at));
      times.push(end);
      at = end;
    }
    if (times.length === 1) times.push(untilMs);
    const total = demands[demands.length - 1];
    const left = quota - spent;
    const shaped =
      total > 0
        ? Math.min((1 - MIN_EVEN_SHARE) * left, isLearned ? MAX_GROWTH * total : Infinity)
        : 0;
    this.expectedBytes = isLearned ? total : undefined;
    this.#span = span;
    this.#times = times;
    this.#bytes = times.map((time, i) => {
      const even = (left - shaped) * ((time - fromMs) / (untilMs - fromMs));
      return spent + even + (shaped > 0 ? (shaped * demands[i]) / total : 0);
    });
  }

  static even(span: Span): Allowance {
    return new Allowance(span);
  }

  static learned(span: Span, demand: DailyDemand): Allowance {
    return new Allowance(span, (timeMs) => demand.rateAt(timeMs), true);
  }

  /** `profile` has 24 hours from midnight for each day from that of `periodStart` on. Its last day repeats. */
  static given(span: Span, profile: readonly number[], periodStart: number): Allowance {
    const midnight = DAY_MS * Math.floor(periodStart / DAY_MS);
    return new Allowance(span, (timeMs) => {
      const hour = Math.floor((timeMs - midnight) / HOUR_MS);
      return profile[hour] ?? profile[profile.length - 24 + (hour % 24)];
    });
  }

  at(timeMs: number): number {
    const i = this.#segmentOf(timeMs);
    return this.#bytes[i] + this.#slopeOf(i) * (timeMs - this.#times[i]);
  }

  /** The allowance at a time, in bytes a ms. */
  rateAt(timeMs: number): number {
    return this.#slopeOf(this.#segmentOf(timeMs));
  }

  /** How far spending may be ahead of the line. */
  headroomAt(timeMs: number): number {
    return this.#times.length > 2 ? HEADROOM * (this.#span.quota - this.at(timeMs)) : 0;
  }

  #segmentOf(timeMs: number): number {
    const quarters =
      Math.floor(timeMs / QUARTER_HOUR_MS) - Math.floor(this.#span.fromMs / QUARTER_HOUR_MS);
    return Math.max(0, Math.min(this.#times.length - 2, quarters));
  }

  #slopeOf(i: number): number {
    return (this.#bytes[i + 1] - this.#bytes[i]) / (this.#times[i + 1] - this.#times[i]);
  }
}
