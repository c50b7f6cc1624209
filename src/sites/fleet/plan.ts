// A plan in numbers, and the ranking of plans.
import { floats } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import type { SiteProblem } from '../problem.js';
import type { Feeds } from './feeds.js';

/** Figures of two plans that are this near, as a share of the larger, differ by rounding alone. */
export const ROUNDING = 1e-10;

/** How far a plan is from meeting its limits. The earlier a field, the more it matters. */
export interface Misses {
  /** The members without a link from any open site, and the open sites without a feed. */
  readonly unreached: number;
  /** The weight above the capacities. */
  readonly overload: number;
  /** The members above their `maxDelay`, and by how much in all. */
  readonly late: number;
  readonly lateness: number;
  /** The weight that is lacking for the target's share. */
  readonly shortfall: number;
}

export interface Plan extends Misses {
  readonly feeds: Feeds;
  /** By member: the slot of its site, or −1. */
  readonly home: Int32Array;
  /** By slot: the weight that it serves. */
  readonly load: Float64Array;
  readonly offTarget: number;
  readonly cost: number;
  readonly mean: number;
  readonly worst: number;
  /** The Lagrangian multipliers that led to its homes, if they needed any. */
  readonly multipliers?: Float64Array;
}

export function excess(value: number, limit: number): number {
  return value > lenient(limit) ? value - limit : 0;
}

export function rentOf({ rent }: SiteProblem, open: readonly number[]): number {
  return open.reduce((sum, site) => sum + rent[site], 0);
}

/** The delay from the root to a member that has its home at this slot. */
export function arrivalOf(
  { delay, weight }: SiteProblem,
  { open, depth }: Feeds,
  member: number,
  slot: number,
): number {
  return depth[slot] + delay[open[slot] * weight.length + member];
}

export function measurePlan(problem: SiteProblem, feeds: Feeds, home: Int32Array): Plan {
  const { weight, maxDelay, price, capacity } = problem;
  const { open, depth } = feeds;
  const targetDelay = lenient(problem.targetDelay);
  const load = floats(open.length);
  let unreached = depth.reduce((count, delay) => count + Number(delay === Infinity), 0);
  let cost = rentOf(problem, open) + feeds.cost;
  let late = 0;
  let lateness = 0;
  let offTarget = 0;
  let total = 0;
  let worst = 0;
  for (let member = 0; member < weight.length; member++) {
    const slot = home[member];
    if (slot < 0) {
      unreached++;
      continue;
    }
    const arrival = arrivalOf(problem, feeds, member, slot);
    const over = excess(arrival, maxDelay[member]);
    load[slot] += weight[member];
    if (over > 0) late++;
    lateness += over;
    if (arrival > targetDelay) offTarget += weight[member];
    if (price) cost += weight[member] * price[open[slot] * weight.length + member];
    total += weight[member] * arrival;
    if (arrival > worst) worst = arrival;
  }
  return {
    unreached,
    overload: load.reduce((sum, value, slot) => sum + excess(value, capacity[open[slot]]), 0),
    late,
    lateness,
    shortfall: Math.max(0, offTarget - problem.offTargetAllowance),
    feeds,
    home,
    load,
    offTarget,
    cost,
    mean: total / problem.totalWeight,
    worst,
  };
}

/** `a − b`, or 0 if they differ by rounding alone. */
export function difference(a: number, b: number): number {
  return Math.abs(a - b) > ROUNDING * Math.max(a, b) ? a - b : 0;
}

/** Negative if `a` is nearer to meeting its limits. */
export function compareMisses(a: Misses, b: Misses): number {
  return (
    a.unreached - b.unreached ||
    difference(a.overload, b.overload) ||
    a.late - b.late ||
    difference(a.lateness, b.lateness) ||
    difference(a.shortfall, b.shortfall)
  );
}

/** Negative if `a` is better: by its misses, the objective, the mean delay, the bill, the worst delay, and last the fewer sites. */
export function comparePlans({ minimize }: SiteProblem, a: Plan, b: Plan): number {
  return (
    compareMisses(a, b) ||
    difference(a[minimize], b[minimize]) ||
    difference(a.mean, b.mean) ||
    difference(a.cost, b.cost) ||
    difference(a.worst, b.worst) ||
    a.feeds.open.length - b.feeds.open.length
  );
}
