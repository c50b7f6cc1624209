import { Allowance } from './allowance.js';
import { Calendar } from './calendar.js';
import { DailyDemand } from './daily-demand.js';
import type { FilterSettings } from './options.js';
import type { SavedSpending } from './saved-spending.js';

/** A profile of the day applies to periods between these lengths: from over an hour to ten years. */
const PROFILED_MS = [3_600_000, 3.2e11] as const;
/** For how long after a jump of the clock it may still turn out to have been a mistake. */
const JUMP_DOUBT_MS = 60_000;

/** All that a jump of the clock would spoil. */
interface Checkpoint {
  readonly calendar: Calendar;
  readonly allowance: Allowance | undefined;
  readonly daily: SavedSpending['dailyBytesPerSecond'];
  readonly jumpedTo: number;
  /** The bytes spent, which go on being counted through the jump. */
  used: number;
}

/** Keeps a budget's account: what has been spent in this period, and what may have been by now. */
export class Ledger {
  used = 0;
  calendar: Calendar;
  #settings: FilterSettings;
  #daily = new DailyDemand();
  /** Undefined until the period's first tick. */
  #allowance: Allowance | undefined;
  #checkpoint: Checkpoint | undefined;

  constructor(settings: FilterSettings) {
    this.#settings = settings;
    this.calendar = new Calendar(settings.period, settings.unitMs);
  }

  get allowance(): Allowance {
    this.#allowance ??= this.#spread(this.calendar.periodStart, 0);
    return this.#allowance;
  }

  /** Moves to a tick, which has a demand in bytes, and says what begins with it. */
  advance(nowMs: number, demand: number): ReturnType<Calendar['advance']> {
    this.#handleJump(nowMs);
    const { calendar } = this;
    const hasTicked = !Number.isNaN(calendar.clock);
    const begins = calendar.advance(nowMs);
    const hasLearned =
      hasTicked && this.#daily.add(demand, calendar.time - calendar.stepMs, calendar.time);
    if (begins === 'period') {
      this.used = 0;
      this.#allowance = undefined;
    } else if (hasLearned && !this.#settings.profile) {
      this.#allowance = this.#spread(calendar.time, this.allowance.at(calendar.time));
    }
    return begins;
  }

  spend(bytes: number): void {
    this.used += bytes;
    if (this.#checkpoint) this.#checkpoint.used += bytes;
  }

  /** The period's spending stands. If it is ahead of the new quota's clock, what is left is spread over the time left. */
  configure(settings: FilterSettings): void {
    const { calendar } = this;
    this.#settings = settings;
    this.#allowance = this.#checkpoint = undefined;
    calendar.period = settings.period;
    calendar.unitMs = settings.unitMs;
    if (Number.isNaN(calendar.time)) return;
    calendar.resume(calendar.periodStart, calendar.time);
    if (calendar.time < calendar.periodEnd && this.used > this.allowance.at(calendar.time))
      this.#allowance = this.#spread(calendar.time, Math.min(this.used, settings.quota));
  }

  save(): SavedSpending {
    const { periodStart, time } = this.calendar;
    const hasBegun = !Number.isNaN(time);
    return {
      version: 2,
      periodStartMs: hasBegun ? periodStart : null,
      timeMs: hasBegun ? time : null,
      usedBytes: this.used,
      dailyBytesPerSecond: hasBegun ? this.#daily.ratesFrom(time) : null,
    };
  }

  restore({ periodStartMs, timeMs, usedBytes, dailyBytesPerSecond }: SavedSpending): void {
    this.used = usedBytes;
    if (periodStartMs === null || timeMs === null) return;
    this.calendar.resume(periodStartMs, timeMs);
    this.#daily = DailyDemand.restore(dailyBytesPerSecond ?? [], timeMs);
    this.#allowance = this.#checkpoint = undefined;
  }

  /** A jump forward counts as idle time, and may begin a period. If the clock then comes back, that is undone. */
  #handleJump(nowMs: number): void {
    const checkpoint = this.#checkpoint;
    if (checkpoint) {
      const { calendar, jumpedTo } = checkpoint;
      const isBack = nowMs < (calendar.clock + jumpedTo) / 2;
      if (isBack || nowMs > jumpedTo + JUMP_DOUBT_MS) this.#checkpoint = undefined;
      if (isBack) {
        this.calendar = calendar;
        this.used = checkpoint.used;
        this.#allowance = checkpoint.allowance;
        this.#daily = DailyDemand.restore(checkpoint.daily ?? [], calendar.time);
      }
    }
    if (this.#checkpoint || !this.calendar.isJump(nowMs)) return;
    const daily = this.#daily.ratesFrom(this.calendar.time);
    this.#checkpoint = {
      calendar: this.calendar.copy(),
      allowance: this.#allowance,
      daily,
      jumpedTo: nowMs,
      used: this.used,
    };
  }

  #spread(fromMs: number, spent: number): Allowance {
    const { quota, profile } = this.#settings;
    const { periodStart, periodEnd } = this.calendar;
    const span = { fromMs, untilMs: periodEnd, spent, quota };
    const lengthMs = periodEnd - periodStart;
    if (lengthMs <= PROFILED_MS[0] || lengthMs > PROFILED_MS[1]) return Allowance.even(span);
    if (profile) return Allowance.given(span, profile, periodStart);
    return this.#daily.hasSeenADay ? Allowance.learned(span, this.#daily) : Allowance.even(span);
  }
}
