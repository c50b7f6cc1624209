/** A publisher whose states come more than this many ticks apart has no pace to thin. */
const MAX_INTERVAL_TICKS = 10;
const GOLDEN_RATIO = 0.6180339887498949;
/** Ten steps of 0.1 must make a whole. */
const WHOLE = 1 - 1e-9;

/**
 * Thins one publisher's states evenly, by accumulating credit. In each of the publisher's turns every tier
 * earns its share of an update, and it is due when it has earned a whole one.
 *
 * Each new state is a turn. While some tier lacks the last state, so is each tick in which no new one is expected.
 */
export class Pace {
  /** By tier. Entry 0 is the quota's, which a turn must pass before any tier but 0 earns. */
  readonly #credits: number[];
  #lastStateTick = -Infinity;
  /** The ticks between the last two states, and those within which the next is expected; 0 if none is. */
  #interval = Infinity;
  #expectedInterval = 0;
  #urgentTick = -1;
  #lastTurnTick = -1;
  #dueTier = -1;

  /** `serial` staggers the publishers, or thinned updates would come in bursts. */
  constructor(tierCount: number, serial: number) {
    this.#credits = Array.from(
      { length: tierCount },
      (_, tier) => (serial * GOLDEN_RATIO * (tier === 0 ? 1 : Math.sqrt(tier + 2))) % 1,
    );
  }

  /** There is a new state in this tick. The first after a silence is urgent, like a door that opens. */
  publish(tick: number): void {
    if (tick === this.#lastStateTick) return;
    const interval = tick - this.#lastStateTick;
    const isSteady = interval <= MAX_INTERVAL_TICKS && this.#interval <= MAX_INTERVAL_TICKS;
    if (interval > MAX_INTERVAL_TICKS) this.#urgentTick = tick;
    // One tick of grace, for a publisher whose pace wavers.
    this.#expectedInterval = isSteady ? interval + 1 : 0;
    this.#interval = interval;
    this.#lastStateTick = tick;
  }

  /** All tiers are due in this tick. */
  makeUrgent(tick: number): void {
    this.#urgentTick = tick;
  }

  isUrgent(tick: number): boolean {
    return this.#urgentTick === tick;
  }

  hasTurn(tick: number): boolean {
    const silence = tick - this.#lastStateTick;
    return silence === 0 || silence >= this.#expectedInterval || this.isUrgent(tick);
  }

  /** The farthest tier that is due, when the quota drops `ratio` of the distant updates. Asking twice in a tick is one turn. */
  takeTurn(tick: number, shares: readonly number[], ratio: number): number {
    if (this.isUrgent(tick)) return shares.length - 1;
    if (tick === this.#lastTurnTick) return this.#dueTier;
    let due = 0;
    if (this.#earn(0, 1 - ratio))
      while (due + 1 < shares.length && this.#earn(due + 1, shares[due + 1] / shares[due])) due++;
    this.#lastTurnTick = tick;
    this.#dueTier = due;
    return due;
  }

  #earn(tier: number, credit: number): boolean {
    const isWhole = this.#credits[tier] + credit >= WHOLE;
    this.#credits[tier] += isWhole ? credit - 1 : credit;
    return isWhole;
  }
}
