import type { Tiers } from './tiers.js';

/** A publisher that has been silent for longer than this many ticks is no longer just slow. */
const MAX_INTERVAL = 10;
const GOLDEN_RATIO = 0.6180339887498949;
/** Ten steps of 0.1 must make a whole. */
const WHOLE = 1 - 1e-9;

/**
 * Thins one publisher's states evenly, and sees to it that the last of them reaches every tier: a
 * publisher that falls silent goes on taking turns at its old pace until then.
 */
export class Cadence {
  /** The tiers up to this one have the latest state; −1 if none has. */
  served = -1;
  readonly #tiers: Tiers;
  /** For each tier past 0: how near it is to its next update, among those that the tier inside it gets. */
  readonly #credits: number[];
  #credit: number;
  #interval = 1;
  #lastState = Number.NaN;
  #nextTurn = 0;

  /** `serial` staggers the publishers, or thinned updates would come in bursts. */
  constructor(tiers: Tiers, serial: number) {
    this.#tiers = tiers;
    this.#credit = (serial * GOLDEN_RATIO) % 1;
    this.#credits = tiers.shares.map(
      (_, tier) => (serial * GOLDEN_RATIO * Math.sqrt(tier + 2)) % 1,
    );
  }

  get isSettled(): boolean {
    return this.served === this.#tiers.last;
  }

  /** There is a new state in this tick. */
  publish(tick: number): void {
    if (tick > this.#lastState) this.#interval = Math.min(MAX_INTERVAL, tick - this.#lastState);
    this.#lastState = this.#nextTurn = tick;
    this.served = -1;
  }

  hasTurn(tick: number): boolean {
    return !this.isSettled && tick >= this.#nextTurn;
  }

  /** Takes a turn under the quota's ratio, which raises `served` to the farthest tier that is due. */
  takeTurn(tick: number, ratio: number): void {
    const { shares, last, isFull } = this.#tiers;
    if (isFull && ratio === 0) {
      this.served = last;
      return;
    }
    const credits = this.#credits;
    // One tick of grace after a new state, for a publisher whose pace wavers.
    this.#nextTurn = tick + this.#interval + (this.served < 0 ? 1 : 0);
    let due = 0;
    this.#credit += 1 - ratio;
    if (this.#credit >= WHOLE) {
      this.#credit--;
      for (; due < last; due++) {
        credits[due + 1] += shares[due + 1] / shares[due];
        if (credits[due + 1] < WHOLE) break;
        credits[due + 1]--;
      }
    }
    if (due > this.served) this.served = due;
  }
}
