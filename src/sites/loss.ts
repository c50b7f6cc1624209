// What the loss of one site does to a plan, with no other site rented in its place.
import { lenient } from '../network/kernels/tolerance.js';
import { FeedLinks, type Feeds } from './fleet/feeds.js';
import { arrivalOf, type Plan } from './fleet/plan.js';
import type { SiteProblem } from './problem.js';

export interface SiteLoss {
  /** The share of all the weight that is then served, and within the target's delay if there is one. */
  readonly share: number;
  /** The weight for which no other site, nor the root, has a link and room. */
  readonly unserved: number;
  /** The weight that each other site, or the root, takes over. Those that take none are left out. */
  readonly takenOver: ReadonlyMap<string, number>;
}

/**
 * As in a running fleet, nobody moves who is still served. The sites behind the lost one take their fastest routes through
 * those that are left. Each member without a home then fills the sites that reach it soonest, and may be split among them.
 */
export function lossOf(problem: SiteProblem, plan: Plan, lost: number): SiteLoss {
  const { weight, capacity, siteIds } = problem;
  const feeds = feedsWithout(problem, plan.feeds, lost);
  const { open } = feeds;
  const room = open.map((site, slot) => Math.max(0, capacity[site] - plan.load[slot]));
  const takenOver = new Map<string, number>();
  let offTarget = 0;
  let unserved = 0;
  for (let member = 0; member < weight.length; member++) {
    let left = weight[member];
    let slot = plan.home[member];
    const hasHome = feeds.depth[slot] < Infinity;
    while (left > 0) {
      if (!hasHome) slot = fastestWithRoom(problem, feeds, member, room);
      if (slot < 0) break;
      const amount = hasHome || left <= lenient(room[slot]) ? left : room[slot];
      if (arrivalOf(problem, feeds, member, slot) > lenient(problem.targetDelay))
        offTarget += amount;
      left -= amount;
      if (hasHome) break;
      room[slot] -= amount;
      takenOver.set(siteIds[open[slot]], (takenOver.get(siteIds[open[slot]]) ?? 0) + amount);
    }
    unserved += left;
  }
  const share = Math.max(0, problem.totalWeight - offTarget - unserved) / problem.totalWeight;
  return { share, unserved, takenOver };
}

/** The feeds after a loss: the same slots, with an infinite depth for the lost site and for any that no route then reaches. */
function feedsWithout(problem: SiteProblem, feeds: Feeds, lost: number): Feeds {
  const { open, parent } = feeds;
  if (!parent.includes(lost)) return { ...feeds, depth: feeds.depth.with(lost, Infinity) };
  const isCutOff = (slot: number): boolean => slot === lost || (slot > 0 && isCutOff(parent[slot]));
  const left = [...open.keys()].filter((slot) => slot !== lost);
  const settled = Int32Array.from(left, (slot) =>
    isCutOff(slot) ? -1 : left.indexOf(parent[slot]),
  );
  const { depth } = new FeedLinks(problem, open.toSpliced(lost, 1)).fastest(settled);
  return { ...feeds, depth: Float64Array.from([...depth].toSpliced(lost, 0, Infinity)) };
}

function fastestWithRoom(
  problem: SiteProblem,
  feeds: Feeds,
  member: number,
  room: readonly number[],
): number {
  let fastest = -1;
  for (let slot = 0, earliest = Infinity; slot < room.length; slot++) {
    const arrival = arrivalOf(problem, feeds, member, slot);
    if (room[slot] <= 0 || arrival >= earliest) continue;
    earliest = arrival;
    fastest = slot;
  }
  return fastest;
}
