// The Lagrangian relaxation of the capacities and the target, by subgradient steps.
import { floats } from '../../network/graph/arrays.js';
import type { Budget } from '../../trees/budget.js';
import type { Choices } from './choices.js';
import type { Misses, Plan } from './plan.js';

/** The steps are halved after this many rounds without a higher bound. */
const PATIENCE = 3;
const BISECTIONS = 10;

interface Relaxation {
  /** No homes that miss the limits by at most the `tolerated` amounts have a lower total value. */
  readonly bound: number;
  /** What one unit of weight pays for its place: by slot, and last for being off target. */
  readonly multipliers: Float64Array;
}

interface Ascent {
  readonly start: Float64Array;
  readonly tolerated: Pick<Misses, 'overload' | 'shortfall'>;
  /** The total value that the steps aim at. It stops once the bound is above this. */
  readonly goal: number;
  readonly rounds: number;
}

export function relax(
  choices: Choices,
  { start, tolerated, goal, rounds }: Ascent,
  budget: Budget,
): Relaxation {
  const { slots, capacity, problem } = choices;
  const limits = floats(slots + 1);
  for (let slot = 0; slot < slots; slot++) limits[slot] = capacity[slot] + tolerated.overload;
  limits[slots] = problem.offTargetAllowance + tolerated.shortfall;
  const multipliers = start.slice();
  const used = floats(slots + 1);
  const slopes = floats(slots + 1);
  const best = { bound: -Infinity, multipliers: start.slice() };
  for (let round = 0, idle = 0, factor = 1; round < rounds; round++) {
    let bound = chooseFreely(choices, multipliers, used);
    budget.spent += choices.value.length + 4 * problem.weight.length;
    let squaredLength = 0;
    for (let i = 0; i <= slots; i++) {
      if (multipliers[i] > 0) bound -= multipliers[i] * limits[i];
      const slope = used[i] - limits[i];
      slopes[i] = multipliers[i] > 0 || slope > 0 ? slope : 0;
      squaredLength += slopes[i] ** 2;
    }
    if (bound > best.bound) {
      best.bound = bound;
      best.multipliers.set(multipliers);
      idle = 0;
    } else if (++idle % PATIENCE === 0) factor /= 2;
    if (bound > goal || squaredLength === 0) break;
    const step = (factor * (1.001 * goal - bound)) / squaredLength;
    for (let i = 0; i <= slots; i++)
      multipliers[i] = Math.max(0, multipliers[i] + step * slopes[i]);
  }
  return best;
}

/** Sends each member where it pays least, whatever the room. Returns the total, and writes the weight that each multiplier applies to. */
function chooseFreely(
  { slots, value, miss, isOffTarget, problem: { weight } }: Choices,
  multipliers: Float64Array,
  used: Float64Array,
): number {
  const offTarget = multipliers[slots];
  let total = 0;
  used.fill(0);
  for (let member = 0, row = 0; member < weight.length; member++, row += slots) {
    let least = Infinity;
    let home = -1;
    for (let slot = 0; slot < slots; slot++) {
      const paid = value[row + slot] + multipliers[slot] + offTarget * isOffTarget[row + slot];
      if (paid >= least || miss[row + slot] > 0) continue;
      least = paid;
      home = slot;
    }
    if (home < 0) continue;
    total += weight[member] * least;
    used[home] += weight[member];
    used[slots] += weight[member] * isOffTarget[row + home];
  }
  return total;
}

/** Multipliers to start from. A site that another plan shares keeps its own, and a new one gets that which would just fill it. */
export function multipliersFrom(other: Plan | undefined, choices: Choices): Float64Array {
  const { slots, value, miss, isOffTarget, capacity, feeds, problem } = choices;
  const start = floats(slots + 1);
  if (!other?.multipliers) return start;
  const formerSlots = feeds.open.map((site) => other.feeds.open.indexOf(site));
  for (const [slot, former] of formerSlots.entries()) start[slot] = other.multipliers[former] ?? 0;
  start[slots] = other.multipliers[other.feeds.open.length];
  const paid = (member: number, slot: number): number => {
    const cell = member * slots + slot;
    return miss[cell] > 0 ? Infinity : value[cell] + start[slot] + start[slots] * isOffTarget[cell];
  };
  const [now, there] = [floats(problem.weight.length), floats(problem.weight.length)];
  for (let slot = 0; slot < slots; slot++) {
    if (formerSlots[slot] >= 0 || capacity[slot] === Infinity) continue;
    for (let member = 0; member < now.length; member++) {
      now[member] = Infinity;
      for (let rival = 0; rival < slots; rival++)
        if (formerSlots[rival] >= 0) now[member] = Math.min(now[member], paid(member, rival));
      there[member] = paid(member, slot);
      if (now[member] === Infinity) now[member] = there[member];
    }
    start[slot] = clearingMultiplier(problem.weight, now, there, capacity[slot]);
  }
  return start;
}

/** The least charge for a place at a new site under which those who would gain by it fit, to within a bisection. */
export function clearingMultiplier(
  weight: Float64Array,
  now: Float64Array,
  there: Float64Array,
  capacity: number,
): number {
  if (capacity === Infinity) return 0;
  const gainers: number[] = [];
  let [low, high, demand] = [0, 0, 0];
  for (let member = 0; member < weight.length; member++) {
    if (there[member] >= now[member]) continue;
    gainers.push(member);
    demand += weight[member];
    high = Math.max(high, now[member] - there[member]);
  }
  if (demand <= capacity) return 0;
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    demand = 0;
    for (const member of gainers)
      if (now[member] - there[member] > middle) demand += weight[member];
    if (demand > capacity) low = middle;
    else high = middle;
  }
  return high;
}
