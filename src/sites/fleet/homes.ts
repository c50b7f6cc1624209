import { flags, floats, ints } from '../../network/graph/arrays.js';
import type { Random } from '../../random.js';
import type { Budget } from '../../trees/budget.js';
import type { Choices } from './choices.js';
import { excess, ROUNDING } from './plan.js';

/** The steps that it takes to weigh one move. */
const MOVE_STEPS = 6;

/**
 * Weighted members at sites with capacities: a generalised assignment. Homes rank as plans do: by overload, `maxDelay`, the
 * target, value, and the tie-break.
 */
export class WeightedHomes {
  /** By member: its slot, or −1. */
  readonly home: Int32Array;
  readonly #choices: Choices;
  readonly #budget: Budget;
  readonly #weight: Float64Array;
  readonly #load: Float64Array;
  #offTarget = 0;
  readonly #allowance: number;
  /** Amounts of weight that differ by no more than this are equal. */
  readonly #tolerance: number;

  constructor(choices: Choices, budget: Budget) {
    const { weight, totalWeight, offTargetAllowance } = choices.problem;
    this.home = ints(weight.length).fill(-1);
    this.#choices = choices;
    this.#budget = budget;
    this.#weight = weight;
    this.#load = floats(choices.slots);
    this.#allowance = offTargetAllowance;
    this.#tolerance = ROUNDING * totalWeight;
  }

  /** Gives a member a slot, or with −1 none. */
  move(member: number, slot: number): void {
    const { slots, isOffTarget } = this.#choices;
    const [weight, from] = [this.#weight[member], this.home[member]];
    if (from >= 0) {
      this.#load[from] -= weight;
      this.#offTarget -= weight * isOffTarget[member * slots + from];
    }
    if (slot >= 0) {
      this.#load[slot] += weight;
      this.#offTarget += weight * isOffTarget[member * slots + slot];
    }
    this.home[member] = slot;
  }

  moveAll(home: Int32Array): void {
    for (let member = 0; member < home.length; member++)
      if (home[member] !== this.home[member]) this.move(member, home[member]);
  }

  /**
   * Places members that have no home, each where it fits and pays least under the multipliers. Those go first that would lose
   * most at their second choice. With `random`, that order is blurred.
   */
  place(members: readonly number[], multipliers: Float64Array, random?: Random): void {
    const { slots, value, tieBreak, miss, isOffTarget, capacity } = this.#choices;
    const paid = (cell: number, slot: number): number =>
      value[cell] + multipliers[slot] + multipliers[slots] * isOffTarget[cell];
    const regrets = members.map((member) => {
      let first = Infinity;
      let second = Infinity;
      for (let slot = 0, cell = member * slots; slot < slots; slot++, cell++) {
        if (miss[cell] > 0) continue;
        second = Math.min(second, Math.max(first, paid(cell, slot)));
        first = Math.min(first, paid(cell, slot));
      }
      return Math.min(Number.MAX_VALUE, second - first || 0) * (random?.float() ?? 1);
    });
    const weights = this.#weight;
    const order = [...members.keys()].sort(
      (a, b) => regrets[b] - regrets[a] || weights[members[b]] - weights[members[a]],
    );
    for (const i of order) {
      const member = members[i];
      const [weight, row] = [weights[member], member * slots];
      const mayBeOffTarget = this.#offTarget + weight <= this.#allowance;
      let best = -1;
      let bestOverload = Infinity;
      for (let slot = 0; slot < slots; slot++) {
        if (miss[row + slot] === Infinity) continue;
        const overload = Math.min(weight, excess(this.#load[slot] + weight, capacity[slot]));
        const order =
          overload - bestOverload ||
          miss[row + slot] - miss[row + best] ||
          (mayBeOffTarget ? 0 : isOffTarget[row + slot] - isOffTarget[row + best]) ||
          paid(row + slot, slot) - paid(row + best, best) ||
          tieBreak[row + slot] - tieBreak[row + best];
        if (order >= 0) continue;
        best = slot;
        bestOverload = overload;
      }
      this.move(member, best);
    }
    this.#budget.spent += members.length * (40 + MOVE_STEPS * slots);
  }

  /** Moves these members, alone or in exchange for any other, until none gains or `steps` are spent. */
  descend(members: readonly number[], steps: number): void {
    const budget = this.#budget;
    const end = budget.spent + steps;
    const isWanted = flags(this.#choices.slots);
    for (let i = 0, idle = 0; idle < members.length && budget.spent < end; i++) {
      if (this.#improve(members[i % members.length], isWanted)) idle = 0;
      else idle++;
    }
  }

  #improve(member: number, isWanted: Uint8Array): boolean {
    const { home } = this;
    const { slots } = this.#choices;
    const from = home[member];
    let wantsAny = false;
    this.#budget.spent += MOVE_STEPS * slots;
    for (let slot = 0; from >= 0 && slot < slots; slot++) {
      isWanted[slot] = Number(slot !== from && this.#wants(member, slot));
      if (!isWanted[slot]) continue;
      wantsAny = true;
      if (!this.#gains(member, slot, -1)) continue;
      this.move(member, slot);
      return true;
    }
    for (let other = 0; wantsAny && other < home.length; other++) {
      const slot = home[other];
      this.#budget.spent++;
      if (slot < 0 || !isWanted[slot]) continue;
      this.#budget.spent += MOVE_STEPS;
      if (!this.#gains(member, slot, other)) continue;
      this.move(member, slot);
      this.move(other, from);
      return true;
    }
    return false;
  }

  /** Whether a slot is better for a member in any respect. In every exchange that gains, it is so for one of the two. */
  #wants(member: number, slot: number): boolean {
    const { slots, value, tieBreak, miss, isOffTarget, capacity } = this.#choices;
    const from = this.home[member];
    const here = member * slots + from;
    const there = member * slots + slot;
    return (
      miss[there] < Infinity &&
      ((value[there] - value[here] || tieBreak[there] - tieBreak[here]) < 0 ||
        miss[there] < miss[here] ||
        (this.#offTarget > this.#allowance && isOffTarget[there] < isOffTarget[here]) ||
        excess(this.#load[from], capacity[from]) > 0)
    );
  }

  /** Whether the homes rank better if a member goes to a slot, and `other`, unless it is −1, comes from there in exchange. */
  #gains(member: number, to: number, other: number): boolean {
    const { slots, value, tieBreak, miss, isOffTarget, capacity } = this.#choices;
    const load = this.#load;
    const from = this.home[member];
    const weight = this.#weight[member];
    const otherWeight = other < 0 ? 0 : this.#weight[other];
    // The cells that the two leave and enter. Without another member, its two are the same, and cancel.
    const left = member * slots + from;
    const entered = member * slots + to;
    const otherLeft = other < 0 ? left : other * slots + to;
    const otherEntered = other < 0 ? left : other * slots + from;
    if (miss[otherEntered] === Infinity) return false;

    const shifted = weight - otherWeight;
    const overload =
      excess(load[from] - shifted, capacity[from]) +
      excess(load[to] + shifted, capacity[to]) -
      (excess(load[from], capacity[from]) + excess(load[to], capacity[to]));
    if (Math.abs(overload) > this.#tolerance) return overload < 0;

    const missed = miss[entered] - miss[left] + (miss[otherEntered] - miss[otherLeft]);
    if (Math.abs(missed) > ROUNDING) return missed < 0;

    const offTarget =
      this.#offTarget +
      weight * (isOffTarget[entered] - isOffTarget[left]) +
      otherWeight * (isOffTarget[otherEntered] - isOffTarget[otherLeft]);
    const shortfall =
      Math.max(0, offTarget - this.#allowance) - Math.max(0, this.#offTarget - this.#allowance);
    if (Math.abs(shortfall) > this.#tolerance) return shortfall < 0;

    const before = weight * value[left] + otherWeight * value[otherLeft];
    const after = weight * value[entered] + otherWeight * value[otherEntered];
    if (Math.abs(after - before) > ROUNDING * before) return after < before;
    return (
      weight * tieBreak[entered] + otherWeight * tieBreak[otherEntered] <
      (1 - ROUNDING) * (weight * tieBreak[left] + otherWeight * tieBreak[otherLeft])
    );
  }
}
