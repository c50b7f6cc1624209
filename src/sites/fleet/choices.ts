import { flags, floats, ints } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import type { SiteProblem } from '../problem.js';
import type { Feeds } from './feeds.js';
import { arrivalOf, excess } from './plan.js';

/** By member: the slot through which it is reached soonest, or −1. A member that is an open site has its own. */
export function fastestHomes(problem: SiteProblem, { open, depth }: Feeds): Int32Array {
  const { delay, memberAt, weight } = problem;
  const members = weight.length;
  const home = ints(members).fill(-1);
  const earliest = floats(members).fill(Infinity);
  for (let slot = 0; slot < open.length; slot++) {
    for (let member = 0, cell = open[slot] * members; member < members; member++, cell++) {
      const arrival = depth[slot] + delay[cell];
      if (arrival >= earliest[member]) continue;
      earliest[member] = arrival;
      home[member] = slot;
    }
  }
  for (let slot = 0; slot < open.length; slot++)
    if (memberAt[open[slot]] >= 0 && depth[slot] < Infinity) home[memberAt[open[slot]]] = slot;
  return home;
}

/** What each open site is worth to each member, under given feeds. The tables are at `member * slots + slot`. */
export class Choices {
  readonly problem: SiteProblem;
  readonly feeds: Feeds;
  readonly slots: number;
  /** The capacity of each slot. */
  readonly capacity: Float64Array;
  /** For one unit of weight: the price if the bill is minimised, else the delay; and the other one, which breaks ties. */
  readonly value: Float64Array;
  readonly tieBreak: Float64Array;
  readonly isOffTarget: Uint8Array;
  /**
   * How much worse than at its fastest site the member stands against its `maxDelay`: 1 for being late, and a small fraction for
   * the lateness. It is infinite for a site that the member cannot use.
   */
  readonly miss: Float64Array;

  /** `fastest` is from `fastestHomes`. No choice may take longer than `radius`. */
  constructor(problem: SiteProblem, feeds: Feeds, fastest: Int32Array, radius: number) {
    const { weight, maxDelay, delay, price, memberAt, hasRoot } = problem;
    const { open, depth } = feeds;
    const [members, slots] = [weight.length, open.length];
    const arrivals = floats(members * slots);
    const prices = floats(members * slots);
    const isOffTarget = flags(members * slots);
    const miss = floats(members * slots);
    const targetDelay = lenient(problem.targetDelay);
    let slowest = 0;
    for (let slot = 0; slot < slots; slot++) {
      for (let member = 0, link = open[slot] * members; member < members; member++, link++) {
        const cell = member * slots + slot;
        const arrival = depth[slot] + delay[link];
        arrivals[cell] = arrival;
        if (price) prices[cell] = price[link];
        if (arrival > targetDelay) isOffTarget[cell] = 1;
        if (arrival > radius || arrival === Infinity) miss[cell] = Infinity;
        else if (arrival > slowest) slowest = arrival;
      }
    }
    const missOf = (member: number, arrival: number): number => {
      const lateness = excess(arrival, maxDelay[member]);
      return lateness && 1 + lateness / (slowest * members);
    };
    for (let member = 0; member < members; member++) {
      if (maxDelay[member] >= slowest || fastest[member] < 0) continue;
      const least = missOf(member, arrivalOf(problem, feeds, member, fastest[member]));
      for (let cell = member * slots; cell < (member + 1) * slots; cell++)
        if (miss[cell] === 0) miss[cell] = Math.max(0, missOf(member, arrivals[cell]) - least);
    }
    // A node has one parent in the tree, so a member that is an open site can have no other home.
    for (let slot = 0; hasRoot && slot < slots; slot++) {
      const member = memberAt[open[slot]];
      if (member < 0 || fastest[member] !== slot) continue;
      miss.fill(Infinity, member * slots, (member + 1) * slots)[member * slots + slot] = 0;
    }
    this.problem = problem;
    this.feeds = feeds;
    this.slots = slots;
    this.capacity = floats(slots).map((_, slot) => problem.capacity[open[slot]]);
    this.value = problem.minimize === 'cost' ? prices : arrivals;
    this.tieBreak = problem.minimize === 'cost' ? arrivals : prices;
    this.isOffTarget = isOffTarget;
    this.miss = miss;
  }
}
