import { ArborcastError, show } from '../errors.js';
import {
  checkOptions,
  checkValue,
  FINITE,
  NOT_NEGATIVE,
  numeric,
  oneOf,
  POSITIVE,
  type Rules,
  required,
  rule,
} from '../options.js';
import { Calendar } from './calendar.js';
import { pressureToSave } from './pressure.js';

export interface FilterOptions {
  /** The quota: bytes for each period. */
  readonly bytes: number;
  /** Default: 10 minutes. The first period begins with the first tick. */
  readonly periodMs?: number | undefined;
  /** How often the ratios are planned anew. Default: a thirtieth of the period. */
  readonly unitMs?: number | undefined;
  /** The most of a tile's distant updates that may be dropped. Default: 0.75. */
  readonly maxRatio?: number | undefined;
  /** `density` (the default) thins crowded tiles most; `uniform` thins all alike. */
  readonly weighting?: 'density' | 'uniform' | undefined;
  /** What `save` returned before a restart. The times must then be epoch times. */
  readonly saved?: SavedSpending | undefined;
}

/** Plain JSON. */
export interface SavedSpending {
  readonly version: 1;
  /** Null if there has been no tick yet. */
  readonly periodStartMs: number | null;
  readonly timeMs: number | null;
  readonly usedBytes: number;
}

/** Even full thinning is not enough. */
export interface Shortfall {
  /** The smallest rate that can be reached, over the last second or so. */
  readonly leastBytesPerSecond: number;
  readonly quotaBytesPerSecond: number;
}

const RULES: Rules<FilterOptions> = {
  bytes: required(POSITIVE),
  periodMs: POSITIVE,
  unitMs: POSITIVE,
  maxRatio: numeric('a number from 0 to below 1', (ratio) => ratio >= 0 && ratio < 1),
  weighting: oneOf(['density', 'uniform']),
  saved: rule('what save() returned', (value) => typeof value === 'object' && value !== null),
};

/** While demand is too high, this much is held back for what cannot be foreseen: the less of the two. */
const RESERVE = { ms: 2000, shareOfQuota: 0.006 } as const;

const ROUNDING = 1 + 1e-9;

interface TileLoad {
  /** In this tick, and in this unit so far. */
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
 * The ratios are planned once a unit, from the last unit's unfiltered demand. A tick that would still
 * spend ahead of the period's clock is thinned further, so the quota holds through surges.
 */
export class DynFilter {
  readonly quota: number;
  readonly #cap: number;
  readonly #isUniform: boolean;
  readonly #calendar: Calendar;
  readonly #tiles = new Map<string | number, TileLoad>();
  /** Those with an offer in this tick. */
  #active: TileLoad[] = [];
  #used = 0;
  #planned = 0;
  #pressure = 0;
  /** The time that this unit's offers cover. */
  #unitMs = 0;
  #hasTicked = false;
  /** What full thinning leaves, and the time that it covers. Both fade within about a second. */
  #leastBytes = 0;
  #leastMs = 0;

  constructor(options: FilterOptions) {
    checkOptions('DynFilter', options, RULES);
    const { bytes, periodMs = 600_000, unitMs = periodMs / 30, maxRatio = 0.75, saved } = options;
    if (unitMs > periodMs)
      throw new ArborcastError('INVALID_OPTION', 'unitMs must not exceed periodMs.');
    this.quota = bytes;
    this.#cap = maxRatio;
    this.#isUniform = options.weighting === 'uniform';
    this.#calendar = new Calendar(periodMs, unitMs);
    if (saved) this.restore(saved);
  }

  /** The bytes spent in this period. */
  get used(): number {
    return this.#used;
  }

  /** Set while spending is ahead of the period's clock, and full thinning cannot bring it back. */
  get shortfall(): Shortfall | undefined {
    const least = this.#leastBytes / this.#leastMs;
    const isBehind = this.#used > this.#rate * this.#calendar.elapsedMs && least > this.#rate;
    if (!isBehind && this.#used <= this.quota) return undefined;
    return { leastBytesPerSecond: 1000 * (least || 0), quotaBytesPerSecond: 1000 * this.#rate };
  }

  /** Adds to what a tile would send in the coming tick: bytes that must go, and bytes that may be thinned. */
  offer(tile: string | number, fixed: number, thinnable: number, subscribers: number): void {
    if (
      !(
        fixed >= 0 &&
        thinnable >= 0 &&
        subscribers >= 0 &&
        Number.isFinite(fixed + thinnable + subscribers)
      )
    ) {
      for (const [name, value] of Object.entries({ fixed, thinnable, subscribers }))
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
  }

  /** Sets the ratios for the tick at `nowMs`, whose offers are all in. */
  decide(nowMs: number): void {
    checkValue('The time', nowMs, FINITE);
    const calendar = this.#calendar;
    const begins = calendar.advance(nowMs);
    // A tick's offers cover the time until the next one.
    if (this.#hasTicked) this.#unitMs += calendar.stepMs;
    this.#hasTicked = true;
    if (begins === 'period') this.#used = 0;
    if (begins !== 'tick') this.#planUnit();

    const active = this.#active;
    let demand = 0;
    let thinnable = 0;
    for (const load of active) {
      load.weight ||= this.#weigh(load.fixed, load.thinnable, load.subscribers);
      demand += load.fixed + load.thinnable;
      thinnable += load.thinnable;
    }
    const room = this.#rate * calendar.elapsedMs - this.#used;
    const fits =
      demand <= ROUNDING * this.#rate * Math.max(calendar.tickMs, calendar.stepMs) &&
      demand <= room + (ROUNDING - 1) * this.quota;
    // The plan aims at the whole reserve by the period's end, so this guard stays out of its way.
    const held = (this.#reserve / 2) * (calendar.elapsedMs / calendar.periodMs);
    const guard = fits ? 0 : pressureToSave(active, demand - room + held, this.#cap);
    this.#pressure = fits ? 0 : Math.max(guard, this.#planned);

    for (const load of active) {
      load.unitFixed += load.fixed;
      load.unitThinnable += load.thinnable;
      load.fixed = load.thinnable = 0;
    }
    this.#active = [];
    const kept = Math.exp(-calendar.stepMs / 1000);
    this.#leastBytes = kept * this.#leastBytes + demand - this.#cap * thinnable;
    this.#leastMs = kept * this.#leastMs + calendar.stepMs;
  }

  /** The share of a tile's distant updates to drop in this tick. */
  ratio(tile: string | number): number {
    const weight = this.#tiles.get(tile)?.weight;
    return weight ? Math.min(this.#cap, this.#pressure * weight) : 0;
  }

  spend(bytes: number): void {
    checkValue('The bytes spent', bytes, NOT_NEGATIVE);
    this.#used += bytes;
  }

  /** The period's spending, to be passed as `saved` after a restart. */
  save(): SavedSpending {
    const { periodStart, time } = this.#calendar;
    const hasBegun = !Number.isNaN(time);
    return {
      version: 1,
      periodStartMs: hasBegun ? periodStart : null,
      timeMs: hasBegun ? time : null,
      usedBytes: this.#used,
    };
  }

  /** @internal */
  restore({ version, periodStartMs, timeMs, usedBytes }: SavedSpending): void {
    if (version !== 1) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `The saved spending has the version ${show(version)}, but this release reads only 1.`,
      );
    }
    checkValue('saved.usedBytes', usedBytes, NOT_NEGATIVE);
    this.#used = usedBytes;
    if (timeMs === null && periodStartMs === null) return;
    checkValue('saved.periodStartMs', periodStartMs, FINITE);
    checkValue(
      'saved.timeMs',
      timeMs,
      numeric(
        'a time in its period',
        (time) => time >= (periodStartMs as number) && time < Infinity,
      ),
    );
    this.#calendar.periodStart = periodStartMs as number;
    this.#calendar.time = timeMs as number;
  }

  /** Bytes per ms. */
  get #rate(): number {
    return this.quota / this.#calendar.periodMs;
  }

  get #reserve(): number {
    return Math.min(RESERVE.ms * this.#rate, RESERVE.shareOfQuota * this.quota);
  }

  /** Spreads what is left evenly over the rest of the period, at the demand of the unit that has ended. */
  #planUnit(): void {
    const { periodMs, periodStart, time } = this.#calendar;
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
    const allowed = (this.quota - this.#reserve - this.#used) / (periodStart + periodMs - time);
    this.#planned = pressureToSave(loads, demand - allowed * this.#unitMs, this.#cap);
    this.#unitMs = 0;
  }

  /** A tile's share of the savings goes by all its bytes and by the logarithm of its crowd. */
  #weigh(fixed: number, thinnable: number, subscribers: number): number {
    if (thinnable === 0) return 0;
    return this.#isUniform
      ? 1
      : ((fixed + thinnable) / thinnable) * Math.log2(1 + Math.max(1, subscribers));
  }
}
