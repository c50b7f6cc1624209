// What opening and closing sites would do to a plan's objective, reckoned for all of them at once.
import { floats, ints } from '../../network/graph/arrays.js';
import type { SiteProblem } from '../problem.js';
import { clearingMultiplier } from './multipliers.js';
import type { Plan } from './plan.js';

/** Opens one site, closes one, or both. −1 stands for none. */
export type Move = readonly [opened: number, closed: number];

/** A missed limit, and a missing link, count for these multiples of the plan's objective for each unit of weight. */
const PENALTY = { limit: 10, link: 1000 } as const;

/**
 * Every move from a plan, the most promising first. The estimates are Whitaker's, "A fast algorithm for the greedy interchange
 * for large-scale clustering and median location problems", on the Lagrangian relaxation: each member pays the plan's multipliers,
 * and takes the site where it pays least. They leave out how the feeds of other sites would change.
 */
export function rankMoves(problem: SiteProblem, plan: Plan): Move[] {
  const { siteIds, kept, weight, capacity, minimize, rent } = problem;
  const { open, depth } = plan.feeds;
  const members = weight.length;
  const multipliers = plan.multipliers ?? floats(open.length + 1);
  const { fill, unlinked } = pricer(problem, plan, multipliers[open.length]);
  const paid = floats(members);
  const fixedCost = (site: number): number => (minimize === 'cost' ? rent[site] : 0);
  const roomValue = (site: number, multiplier: number): number =>
    multiplier && multiplier * capacity[site];

  // By member: the least that it can pay at an open site, that slot, and the second least.
  const first = floats(members).fill(unlinked);
  const second = floats(members).fill(unlinked);
  const slotOf = ints(members);
  for (const [slot, site] of open.entries()) {
    fill(paid, site, depth[slot], multipliers[slot]);
    for (let member = 0; member < members; member++) {
      second[member] = Math.min(second[member], Math.max(first[member], paid[member]));
      if (paid[member] >= first[member]) continue;
      first[member] = paid[member];
      slotOf[member] = slot;
    }
  }
  const closing = open.map((site, slot) => roomValue(site, multipliers[slot]) - fixedCost(site));
  for (let member = 0; member < members; member++)
    closing[slotOf[member]] += weight[member] * (second[member] - first[member]);

  const closable = [...open.keys()].filter((slot) => !kept.includes(open[slot]));
  const ranked = closable.map((slot) => ({
    move: [-1, open[slot]] as Move,
    change: closing[slot],
  }));
  const isOpen = new Set(open);
  for (let site = 0; site < siteIds.length; site++) {
    if (isOpen.has(site)) continue;
    fill(paid, site, likelyDepth(problem, plan, site), 0);
    const multiplier = clearingMultiplier(weight, first, paid, capacity[site]);
    let opening = fixedCost(site) - roomValue(site, multiplier);
    // By slot: what its members save at this site, beyond that, if the slot is closed.
    const relief = floats(open.length);
    for (let member = 0; member < members; member++) {
      const here = paid[member] + multiplier;
      if (here >= second[member]) continue;
      opening -= weight[member] * Math.max(0, first[member] - here);
      relief[slotOf[member]] += weight[member] * (second[member] - Math.max(first[member], here));
    }
    // Only another site can relieve a plan that lacks room, whatever it costs.
    ranked.push({
      move: [site, -1],
      change: plan.overload > 0 ? opening - unlinked * problem.totalWeight : opening,
    });
    for (const slot of closable)
      ranked.push({ move: [site, open[slot]], change: opening + closing[slot] - relief[slot] });
  }
  return ranked.sort((a, b) => a.change - b.change).map(({ move }) => move);
}

/** `fill` writes what one unit of each member's weight pays at a site. `unlinked` is what it pays without a link. */
function pricer(problem: SiteProblem, plan: Plan, offTargetMultiplier: number) {
  const { minimize, delay, price, maxDelay, targetDelay, totalWeight } = problem;
  const scale = (minimize === 'cost' ? plan.cost / totalWeight : plan.worst) || 1;
  const [missed, unlinked] = [PENALTY.limit * scale, PENALTY.link * scale];
  const offTarget = plan.shortfall > 0 ? missed : offTargetMultiplier;
  const radius = minimize === 'worst' ? plan.worst : Infinity;
  const fill = (paid: Float64Array, site: number, depth: number, multiplier: number): void => {
    for (let member = 0, cell = site * paid.length; member < paid.length; member++, cell++) {
      const arrival = depth + delay[cell];
      let value = multiplier + (minimize !== 'cost' ? arrival : price ? price[cell] : 0);
      if (arrival > targetDelay) value += offTarget;
      if (arrival > maxDelay[member] || arrival >= radius) value += missed;
      paid[member] = arrival < Infinity ? value : unlinked;
    }
  };
  return { fill, unlinked };
}

/** The delay from the root to a closed site, if an open one fed it. It is the plan's worst if none has a link to it. */
function likelyDepth(
  { graph, nodeOf, hopDelay, hasRoot }: SiteProblem,
  { feeds, worst }: Plan,
  site: number,
): number {
  let least = hasRoot ? Infinity : 0;
  for (let slot = 0; hasRoot && slot < feeds.open.length; slot++) {
    const from = feeds.open[slot];
    const arc = graph.arc(nodeOf[from], nodeOf[site]);
    if (arc >= 0) least = Math.min(least, feeds.depth[slot] + hopDelay[from] + graph.delay[arc]);
  }
  return least < Infinity ? least : worst;
}
