import type { DynFilter } from './dynfilter.js';
import { Pace, type TickRates } from './pace.js';
import type { Tiers } from './tiers.js';

/** Something with a state that may be thinned. Only the scheduler writes these fields. */
export interface Publisher {
  /** Publishers that share one are updated in the same ticks. */
  readonly pace: Pace;
  /** The tiers up to this one have its latest state; −1 if none has. */
  sentTier: number;
  /** What `sentTier` was before its last turn. */
  sentTierBefore: number;
  /** Whether it is on the scheduler's list. */
  isPending: boolean;
}

/** What the quota must know of the publishers. */
export interface Costs<Item> {
  /** The tile whose ratio applies. */
  tileOf(item: Item): string | number;
  subscribersOf(item: Item): number;
  /** The bytes that it takes to send its state to the tiers from `nearest` to `farthest`. */
  bytesOf(item: Item, nearest: number, farthest: number): number;
}

export interface Quota<Item> {
  readonly filter: DynFilter;
  readonly costs: Costs<Item>;
}

/** The rates of a quota that is kept elsewhere. */
export interface RemoteRates<Item> {
  readonly slowdown: number;
  readonly timing: { readonly time: number; readonly tickMs: number };
  ratioOf(item: Item): number;
}

/** Decides in each tick which states go to which tiers, and sees to it that the last state reaches them all. */
export class ThinningScheduler<Item extends Publisher> {
  /** The publishers whose latest state some tier still lacks. */
  pending: Item[] = [];
  readonly #tiers: Tiers;
  #quota: Quota<Item> | undefined;
  #remote: RemoteRates<Item> | undefined;
  #isThinning: boolean;
  #tick = 0;
  #paceCount = 0;
  #lastPace: Pace | undefined;

  constructor(tiers: Tiers) {
    this.#tiers = tiers;
    this.#isThinning = !tiers.isFull;
  }

  get isThinning(): boolean {
    return this.#isThinning;
  }

  /** Paces that were created while nothing was thinned must be replaced. */
  setQuota(quota: Quota<Item>): void {
    this.#quota = quota;
    this.#isThinning = true;
  }

  /** Follows rates that are set elsewhere, in place of a quota of its own. No pace must have been created yet. */
  follow(rates: RemoteRates<Item>): void {
    this.#remote = rates;
    this.#isThinning = true;
  }

  createPace(): Pace {
    // Where nothing is thinned no pace is ever read, so one will do for all.
    if (this.#isThinning || !this.#lastPace)
      this.#lastPace = new Pace(this.#tiers.shares.length, this.#paceCount++);
    return this.#lastPace;
  }

  /** The publisher has a new state. */
  publish(item: Item): void {
    if (this.#isThinning) item.pace.publish(this.#tick);
    item.sentTier = item.sentTierBefore = -1;
    if (!item.isPending) this.pending.push(item);
    item.isPending = true;
  }

  /** The publisher's latest state is to reach all tiers in this tick. */
  expedite(item: Item): void {
    item.pace.makeUrgent(this.#tick);
  }

  /**
   * Ends the tick, and returns the publishers whose `sentTier` has risen. The bytes that are no
   * states must have been offered to the quota's filter by now.
   */
  run(nowMs: number): Item[] {
    if (!this.#isThinning) return this.#sendAll();
    const tick = this.#tick++;
    const { last } = this.#tiers;
    const quota = this.#quota;
    if (quota) {
      const expected = this.#ratesAt(tick);
      for (const item of this.pending)
        if (item.pace.hasTurn(tick)) this.#offer(quota, item, expected);
      quota.filter.decide(nowMs);
    }
    const rates = this.#ratesAt(tick);
    const sent: Item[] = [];
    const stillPending: Item[] = [];
    for (const item of this.pending) {
      const ratio = quota
        ? quota.filter.ratio(quota.costs.tileOf(item))
        : (this.#remote?.ratioOf(item) ?? 0);
      const due = item.pace.hasTurn(tick) ? item.pace.takeTurn(rates, ratio) : -1;
      item.sentTierBefore = item.sentTier;
      if (due > item.sentTier) {
        item.sentTier = due;
        sent.push(item);
      }
      item.isPending = item.sentTier < last;
      if (item.isPending) stillPending.push(item);
    }
    this.pending = stillPending;
    return sent;
  }

  #sendAll(): Item[] {
    const sent = this.pending;
    const { last } = this.#tiers;
    for (let i = 0; i < sent.length; i++) {
      sent[i].sentTier = last;
      sent[i].isPending = false;
    }
    this.pending = [];
    return sent;
  }

  #ratesAt(tick: number): TickRates {
    const { slowdown = 0, timing = { time: 0, tickMs: 0 } } =
      this.#quota?.filter ?? this.#remote ?? {};
    return {
      tick,
      shares: this.#tiers.shares,
      slowdown,
      timeMs: timing.time,
      tickMs: timing.tickMs,
    };
  }

  /** Thinning must leave tier 0, and may take what each further tier adds, times its share. Slowing may take of both. */
  #offer({ filter, costs }: Quota<Item>, item: Item, rates: TickRates): void {
    const { shares, last } = this.#tiers;
    const nearest = item.sentTier + 1;
    const least = item.pace.leastShare(rates);
    const lastFixed = item.pace.skipsThinning(rates.tick) ? last : 0;
    const fixed = nearest <= lastFixed ? costs.bytesOf(item, nearest, lastFixed) : 0;
    let thinnable = 0;
    let slowable = fixed * (1 - least);
    for (let tier = Math.max(lastFixed + 1, nearest), inner = fixed; tier <= last; tier++) {
      const bytes = costs.bytesOf(item, nearest, tier);
      const added = Math.max(0, bytes - inner);
      thinnable += added * shares[tier];
      slowable += added * Math.max(0, (1 - filter.maxRatio) * shares[tier] - least);
      inner = bytes;
    }
    filter.offer(costs.tileOf(item), fixed, thinnable, costs.subscribersOf(item), slowable);
  }
}
