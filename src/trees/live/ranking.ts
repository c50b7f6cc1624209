// The one order in which trees rank.
import { lenient } from '../../network/kernels/tolerance.js';

/** How good a tree is. Earlier fields count before later ones, and less is better. */
export interface Score {
  /** Neighbours beyond the nodes' degree limits. */
  readonly overload: number;
  /** The members that are not in the tree. */
  readonly detached: number;
  /** The members' missed bounds on delay and hops, but for those that no tree can meet. */
  readonly late: number;
  /** The sum of the members' delays past their deadlines, and of what their extra hops count for. */
  readonly lateness: number;
  readonly objective: number;
  readonly cost: number;
  /** The worst delay from a sender. */
  readonly delay: number;
}

export function isBetter(a: Score, b: Score): boolean {
  const order =
    compareFaults(a, b) ||
    compare(a.lateness, b.lateness) ||
    compare(a.objective, b.objective) ||
    compare(a.cost, b.cost) ||
    compare(a.delay, b.delay);
  return order < 0;
}

/** Compares by the limits that are passed, the members that are left out and those that are late. Negative if `a` is better. */
export function compareFaults(a: Score, b: Score): number {
  return a.overload - b.overload || a.detached - b.detached || a.late - b.late;
}

export function countFaults({ overload, detached, late }: Score): number {
  return overload + detached + late;
}

export function hasFaults(score: Score): boolean {
  return countFaults(score) > 0;
}

export function isEqualButForDelay(a: Score, b: Score): boolean {
  const alike = { ...b, delay: a.delay };
  return !isBetter(a, alike) && !isBetter(alike, a);
}

function compare(a: number, b: number): number {
  return lenient(a) < b ? -1 : lenient(b) < a ? 1 : 0;
}
