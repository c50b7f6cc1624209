/** A publisher whose states come more than this many ticks apart has no pace to thin. */
const MAX_INTERVAL_TICKS = 10;
/** However much the budget slows a publisher, it is updated this often. */
const SLOWEST_MS = 1000;
const GOLDEN_RATIO = 0.6180339887498949;
/** Ten steps of 0.1 must make a whole. */
const WHOLE = 1 - 1e-9;

/** What holds for all publishers in one tick. */
export interface TickRates {
  readonly tick: number;
  /** By tier: the share of the updates that it gets. */
  readonly shares: readonly number[];
  /** From 0, for none, to 1, for one update a second. */
  readonly slowdown: number;
  /** The quota's time, and the length of a tick. */
  readonly timeMs: number;
  readonly tickMs: number;
}

/**
 * Thins one publisher's states evenly, by accumulating credit. In each of the publisher's turns every tier
 * earns its share of an update, and it is due when it has earned a whole one.
 *
 * Each new state is a turn. While some tier lacks the last state, so is each tick in which no new one is expected.
 */
export class Pace {
  /** By tier. Entry 0 is the quota's, which a turn must pass before any further tier earns. */
  readonly #credits: number[];
  #lastStateTick = -Infinity;
  /** The ticks between the last two states, and those within which the next is expected; 0 if none is. */
  #interval = Infinity;
  #expectedInterval = 0;
  #urgentTick = -1;
  #lastTurnTick = -1;
  #dueTier = -1;
  /** When it last had a turn that the slowdown took nothing from. */
  #unslowedMs = -Infinity;

  /** `serial` staggers the publishers, or thinned updates would come in bursts. */
  constructor(tierCount: number, serial: number) {
    this.#credits = Array.from(
      { length: tierCount },
      (_, tier) => (serial * GOLDEN_RATIO * (tier === 0 ? 1 : Math.sqrt(tier + 2))) % 1,
    );
  }

  /** There is a new state in this tick. */
  publish(tick: number): void {
    if (tick === this.#lastStateTick) return;
    const interval = tick - this.#lastStateTick;
    // A slow but regular publisher must keep its turns too, or a slowdown would spread its updates over more frames.
    const isSteady =
      Math.max(interval, this.#interval) <= MAX_INTERVAL_TICKS ||
      Math.abs(interval - this.#interval) <= Math.min(interval, this.#interval) / 4;
    // One tick of grace, for a publisher whose pace wavers.
    this.#expectedInterval = isSteady ? interval + 1 : 0;
    this.#interval = interval;
    this.#lastStateTick = tick;
  }

  /** All tiers are due in this tick, whatever the budget. */
  makeUrgent(tick: number): void {
    this.#urgentTick = tick;
  }

  hasTurn(tick: number): boolean {
    const silence = tick - this.#lastStateTick;
    return silence === 0 || silence >= this.#expectedInterval || this.#urgentTick === tick;
  }

  /** Whether this turn is not thinned. The first state after a silence is not, like a door that opens. */
  skipsThinning(tick: number): boolean {
    return (
      this.#urgentTick === tick ||
      (tick === this.#lastStateTick && this.#interval > MAX_INTERVAL_TICKS)
    );
  }

  /** The share of its turns that the slowdown must leave it. */
  leastShare({ tick, timeMs, tickMs }: TickRates): number {
    const isExempt =
      this.#urgentTick === tick ||
      (this.skipsThinning(tick) &&
        this.#expectedInterval === 0 &&
        timeMs - this.#unslowedMs >= SLOWEST_MS);
    return isExempt ? 1 : Math.min(1, (this.#ticksToNextTurn(tick) * tickMs) / SLOWEST_MS);
  }

  /** The farthest tier that is due, or −1, when the quota drops `ratio` of the distant updates. Asking twice in a tick is one turn. */
  takeTurn(rates: TickRates, ratio: number): number {
    if (rates.tick === this.#lastTurnTick) return this.#dueTier;
    const least = rates.slowdown > 0 ? this.leastShare(rates) : 1;
    this.#lastTurnTick = rates.tick;
    this.#dueTier =
      least < 1 ? this.#slowedTurn(rates, ratio, least) : this.#thinnedTurn(rates, ratio);
    return this.#dueTier;
  }

  #thinnedTurn({ tick, shares, timeMs }: TickRates, ratio: number): number {
    this.#unslowedMs = timeMs;
    if (this.skipsThinning(tick)) return shares.length - 1;
    let due = 0;
    if (this.#earn(0, 1 - ratio))
      while (due + 1 < shares.length && this.#earn(due + 1, shares[due + 1] / shares[due])) due++;
    return due;
  }

  /** Each tier's share falls from its thinned one towards `least`, unless it is below that already. */
  #slowedTurn(
    { tick, shares, slowdown, timeMs, tickMs }: TickRates,
    ratio: number,
    least: number,
  ): number {
    const isOverdue = timeMs + this.#ticksToNextTurn(tick) * tickMs - this.#unslowedMs > SLOWEST_MS;
    let tier = 0;
    for (let inner = 1; tier < shares.length; tier++) {
      const thinned = tier === 0 ? 1 : (1 - ratio) * shares[tier];
      const share = thinned - slowdown * Math.max(0, thinned - least);
      if (isOverdue && thinned >= least) this.#credits[tier] = 0;
      else if (!this.#earn(tier, share / inner)) {
        if (thinned >= least) return tier - 1;
        break;
      }
      inner = share;
    }
    this.#unslowedMs = timeMs;
    return tier - 1;
  }

  #ticksToNextTurn(tick: number): number {
    return tick === this.#lastStateTick && this.#expectedInterval > 0 ? this.#interval : 1;
  }

  #earn(tier: number, credit: number): boolean {
    const isWhole = this.#credits[tier] + credit >= WHOLE;
    this.#credits[tier] += isWhole ? credit - 1 : credit;
    return isWhole;
  }
}
