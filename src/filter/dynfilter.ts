import { ArborcastError } from '../errors.js';
import { checkOptions, checkValue, FINITE, NOT_NEGATIVE } from '../options.js';
import { Ledger } from './ledger.js';
import {
  type BudgetOptions,
  FILTER_RULES,
  type FilterOptions,
  type FilterSettings,
  settingsOf,
  withChanges,
} from './options.js';
import { pressureToSave } from './pressure.js';
import { readSavedSpending, type SavedSpending, type SavedSpendingV1 } from './saved-spending.js';
import { type Shortfall, ShortfallMeter } from './shortfall.js';

/** While demand is too high, this much is held back for what cannot be foreseen: the less of the two. */
const RESERVE = { ms: 2000, shareOfQuota: 0.006 } as const;
/** Slowing pays off what has been overspent within about this long, and not all at once, which would stutter. */
const REPAYMENT_MS = 2000;
/** Times since 1970 that a month's clock can show. Those of `performance.now()` are below them. */
const EPOCH_TIMES_MS = [1e11, 1e14] as const;

const ROUNDING = 1 + 1e-9;

interface TileLoad {
  /** The tile's bytes in this tick, and in this unit so far. */
  fixed: number;
  thinnable: number;
  unitFixed: number;
  unitThinnable: number;
  subscribers: number;
  /** 0 until the tile has offered something to thin. */
  weight: number;
}

/**
 * Meets a byte quota by thinning distant updates (Gascon-Samson, Kienzle and Kemme). In each tick: `offer`
 * what the tiles would send, `decide`, thin each tile by its `ratio`, and `spend` what was sent.
 *
 * The ratios are planned once a unit, from the last unit's unfiltered demand. A tick that would still spend ahead
 * of the period's allowance is thinned further, and then slowed, so the quota holds through surges and crowds.
 */
export class DynFilter {
  #options: BudgetOptions;
  #settings: FilterSettings;
  readonly #ledger: Ledger;
  readonly #shortfall = new ShortfallMeter();
  readonly #tiles = new Map<string | number, TileLoad>();
  /** The tiles with an offer in this tick, and the sum of what they could save by slowing. */
  #active: TileLoad[] = [];
  #slowable = 0;
  #plannedPressure = 0;
  #pressure = 0;
  #slowdown = 0;
  /** The allowance for the time that this unit's offers cover. */
  #unitAllowance = 0;
  #hasTicked = false;

  constructor(options: FilterOptions) {
    checkOptions('DynFilter', options, FILTER_RULES);
    const { saved, ...budget } = options;
    this.#options = budget;
    this.#settings = settingsOf(budget);
    this.#ledger = new Ledger(this.#settings);
    if (saved) this.restore(saved);
  }

  get quota(): number {
    return this.#settings.quota;
  }

  /** The bytes spent in this period. */
  get used(): number {
    return this.#ledger.used;
  }

  /** The share of the `slowable` bytes to drop in this tick. It is above 0 only when every ratio is at its most. */
  get slowdown(): number {
    return this.#slowdown;
  }

  /** Set while spending is ahead of the allowance, and nothing more can be saved. That takes two seconds to know. */
  get shortfall(): Shortfall | undefined {
    const { leastRate } = this.#shortfall;
    if (leastRate === undefined) return undefined;
    const isShort = this.used > this.quota || (this.#room < 0 && leastRate > this.#rate);
    return isShort
      ? { leastBytesPerSecond: 1000 * leastRate, quotaBytesPerSecond: 1000 * this.#rate }
      : undefined;
  }

  /** @internal */
  get maxRatio(): number {
    return this.#settings.maxRatio;
  }

  /** @internal The timing of the last tick that was decided. Its time never runs backwards. */
  get timing(): { readonly time: number; readonly tickMs: number } {
    return this.#ledger.calendar;
  }

  /**
   * Adds to what a tile would send in the coming tick: bytes that thinning must leave, and bytes that it may take.
   * `slowable` is how many more could be saved, after the most thinning, by slowing to one update a second.
   */
  offer(
    tile: string | number,
    fixed: number,
    thinnable: number,
    subscribers: number,
    slowable = 0,
  ): void {
    const sum = fixed + thinnable + subscribers + slowable;
    if (
      !(fixed >= 0 && thinnable >= 0 && subscribers >= 0 && slowable >= 0 && Number.isFinite(sum))
    ) {
      for (const [name, value] of Object.entries({ fixed, thinnable, subscribers, slowable }))
        checkValue(name, value, NOT_NEGATIVE);
    }
    if (fixed + thinnable === 0) return;
    let load = this.#tiles.get(tile);
    if (!load) {
      load = { fixed: 0, thinnable: 0, unitFixed: 0, unitThinnable: 0, subscribers: 0, weight: 0 };
      this.#tiles.set(tile, load);
    }
    if (load.fixed + load.thinnable === 0) this.#active.push(load);
    load.fixed += fixed;
    load.thinnable += thinnable;
    load.subscribers = subscribers;
    if (this.#settings.isStrict) this.#slowable += slowable;
  }

  /** Sets the ratios and the slowdown for the tick at `nowMs`, whose offers are all in. */
  decide(nowMs: number): void {
    this.checkTime(nowMs);
    const active = this.#active;
    let demand = 0;
    for (const load of active) demand += load.fixed + load.thinnable;
    const begins = this.#ledger.advance(nowMs, demand);
    const { stepMs } = this.#ledger.calendar;
    // A tick's offers cover the time until the next one.
    if (this.#hasTicked) this.#unitAllowance += this.#rate * stepMs;
    this.#hasTicked = true;
    if (begins !== 'tick') this.#planUnit();
    for (const load of active)
      load.weight ||= this.#weigh(load.fixed, load.thinnable, load.subscribers);
    this.#guard(demand);

    const { maxRatio } = this.#settings;
    let unsaved = (1 - this.#slowdown) * this.#slowable;
    for (const load of active) {
      unsaved += load.thinnable * (maxRatio - this.#ratioOf(load));
      load.unitFixed += load.fixed;
      load.unitThinnable += load.thinnable;
      load.fixed = load.thinnable = 0;
    }
    this.#active = [];
    this.#slowable = 0;
    this.#shortfall.beginTick(stepMs, unsaved);
  }

  /** The share of a tile's distant updates to drop in this tick. */
  ratio(tile: string | number): number {
    return this.#ratioOf(this.#tiles.get(tile));
  }

  spend(bytes: number): void {
    checkValue('The bytes spent', bytes, NOT_NEGATIVE);
    this.#ledger.spend(bytes);
    this.#shortfall.spend(bytes);
  }

  /** Changes some options from the next tick on. What has been spent in this period still counts. */
  setBudget(changes: Partial<BudgetOptions>): void {
    const options = withChanges(this.#options, changes);
    const settings = settingsOf(options);
    const { clock } = this.#ledger.calendar;
    if (!Number.isNaN(clock)) checkTime(clock, settings);
    this.#options = options;
    this.#settings = settings;
    this.#ledger.configure(settings);
    this.#plannedPressure = 0;
  }

  /** The period's spending and the learned demand, to be passed as `saved` after a restart. */
  save(): SavedSpending {
    return this.#ledger.save();
  }

  /** @internal */
  restore(saved: SavedSpending | SavedSpendingV1): void {
    this.#ledger.restore(readSavedSpending(saved));
  }

  /** @internal Throws for a time that `decide` would refuse. */
  checkTime(nowMs: number): void {
    checkTime(nowMs, this.#settings);
  }

  /** The allowance in bytes a ms, at present. */
  get #rate(): number {
    return this.#ledger.allowance.rateAt(this.#ledger.calendar.time);
  }

  get #reserve(): number {
    const { periodStart, periodEnd } = this.#ledger.calendar;
    return this.quota * Math.min(RESERVE.ms / (periodEnd - periodStart), RESERVE.shareOfQuota);
  }

  /** What may still be spent by the end of this tick. */
  get #room(): number {
    const { allowance, calendar, used } = this.#ledger;
    return allowance.at(calendar.tickEnd) + allowance.headroomAt(calendar.tickEnd) - used;
  }

  #ratioOf(load: TileLoad | undefined): number {
    return load?.weight ? Math.min(this.#settings.maxRatio, this.#pressure * load.weight) : 0;
  }

  /** Thins, and then slows, as much as this tick needs to keep within the allowance. */
  #guard(demand: number): void {
    const { tickMs, stepMs, time, tickEnd, periodStart, periodEnd } = this.#ledger.calendar;
    const { maxRatio } = this.#settings;
    const rate = this.#rate;
    const fits =
      demand <= ROUNDING * rate * Math.max(tickMs, stepMs) &&
      demand <= this.#room + (ROUNDING - 1) * this.quota;
    // The plan aims at the whole reserve by the period's end, so the guard stays out of its way.
    const room =
      this.#room - ((this.#reserve / 2) * (tickEnd - periodStart)) / (periodEnd - periodStart);
    const pressure = fits ? 0 : pressureToSave(this.#active, demand - room, maxRatio);
    this.#pressure = fits ? 0 : Math.max(pressure, this.#plannedPressure);
    this.#slowdown = 0;
    if (pressure < Infinity || this.#slowable === 0) return;

    const thinned = this.#active.reduce(
      (left, { thinnable }) => left - maxRatio * thinnable,
      demand,
    );
    const overspent = Math.max(0, rate * tickMs - room);
    const repaidLater =
      overspent * Math.max(0, 1 - tickMs / Math.min(REPAYMENT_MS, (periodEnd - time) / 4));
    this.#slowdown = Math.max(0, Math.min(1, (thinned - room - repaidLater) / this.#slowable));
  }

  /** Spreads what is left over the rest of the period as the allowance is, at the demand of the unit that has ended. */
  #planUnit(): void {
    const loads = [];
    let demand = 0;
    for (const [tile, load] of this.#tiles) {
      const { unitFixed, unitThinnable } = load;
      if (unitFixed + unitThinnable + load.fixed + load.thinnable === 0) this.#tiles.delete(tile);
      load.weight = this.#weigh(unitFixed, unitThinnable, load.subscribers);
      loads.push({ thinnable: unitThinnable, weight: load.weight });
      demand += unitFixed + unitThinnable;
      load.unitFixed = load.unitThinnable = 0;
    }
    const { allowance, calendar } = this.#ledger;
    const left = this.quota - this.#reserve - this.used;
    const allowed = (left * this.#unitAllowance) / (this.quota - allowance.at(calendar.time)) || 0;
    // If the past days say that the rest of the period fits, one busy unit is no reason to thin the next.
    const isForecastToFit = (allowance.expectedBytes ?? Infinity) <= left;
    this.#plannedPressure = isForecastToFit
      ? 0
      : pressureToSave(loads, demand - allowed, this.#settings.maxRatio);
    this.#unitAllowance = 0;
  }

  /** A tile's share of the savings goes by all its bytes and by the logarithm of its crowd. */
  #weigh(fixed: number, thinnable: number, subscribers: number): number {
    if (thinnable === 0) return 0;
    return this.#settings.isUniform
      ? 1
      : ((fixed + thinnable) / thinnable) * Math.log2(1 + Math.max(1, subscribers));
  }
}

function checkTime(nowMs: number, { period }: FilterSettings): void {
  checkValue('The time', nowMs, FINITE);
  if (period === 'month' && !(nowMs >= EPOCH_TIMES_MS[0] && nowMs <= EPOCH_TIMES_MS[1])) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `A budget by the month needs epoch times, in ms since 1970, not ${nowMs}.`,
    );
  }
}
