// What opening and closing sites would do to a plan's objective, reckoned for all of them at once.
import { floats, ints } from '../../network/graph/arrays.js';
import type { SiteProblem } from '../problem.js';
import { clearingMultiplier } from './multipliers.js';
import type { Plan } from './plan.js';
import type { SiteRoutes } from './routes.js';

/** Opens some sites and closes others, for an estimated change of the objective. */
interface Move {
  readonly opened: readonly number[];
  readonly closed: readonly number[];
  readonly change: number;
}

/** A site is also tried together with its fastest route if that takes less than this share of its delay through the open sites. */
const SHORTCUT = 0.9;
/** A missed limit, and a missing link, count for these multiples of the plan's objective for each unit of weight. */
const PENALTY = { limit: 10, link: 1000 } as const;

/**
 * Every move from a plan, the most promising first. The estimates are Whitaker's, "A fast algorithm for the greedy interchange
 * for large-scale clustering and median location problems", on the Lagrangian relaxation: each member pays the plan's multipliers,
 * and takes the site where it pays least. They leave out how the feeds of other sites would change.
 */
export function rankMoves(problem: SiteProblem, plan: Plan, routes: SiteRoutes): Move[] {
  const { siteIds, kept, weight, capacity, minimize, rent, totalWeight, fewest, most } = problem;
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

  /** The change if a site is opened at this depth; and by slot, what its members save there beyond that if the slot is closed. */
  const opening = (site: number, siteDepth: number): { change: number; relief: Float64Array } => {
    fill(paid, site, siteDepth, 0);
    const multiplier = clearingMultiplier(weight, first, paid, capacity[site]);
    const relief = floats(open.length);
    let change = fixedCost(site) - roomValue(site, multiplier);
    for (let member = 0; member < members; member++) {
      const here = paid[member] + multiplier;
      if (here >= second[member]) continue;
      change -= weight[member] * Math.max(0, first[member] - here);
      relief[slotOf[member]] += weight[member] * (second[member] - Math.max(first[member], here));
    }
    return { change, relief };
  };

  const moves: Move[] = [];
  const roomIn = (sites: readonly number[]): number =>
    sites.reduce((sum, site) => sum + Math.min(totalWeight, capacity[site]), 0);
  // A plan with an overload needs that much more room, even if its sites add up to enough.
  const spare = plan.overload > 0 ? -plan.overload : roomIn(open) - totalWeight;
  const add = (opened: readonly number[], closed: readonly number[], change: number): void => {
    const size = open.length + opened.length - closed.length;
    const lack = Math.max(0, roomIn(closed) - roomIn(opened) - spare);
    if (size >= fewest && size <= most)
      moves.push({ opened, closed, change: change + unlinked * lack });
  };
  const closable = [...open.keys()]
    .filter((slot) => !kept.includes(open[slot]))
    .sort((a, b) => closing[a] - closing[b]);
  const alone = siteIds.map((_, site) => [site]);
  for (const slot of closable) add([], alone[open[slot]], closing[slot]);
  const isOpen = new Set(open);
  for (let site = 0; site < siteIds.length; site++) {
    if (isOpen.has(site)) continue;
    const siteDepth = depthIfFed(problem, plan, site);
    if (siteDepth < Infinity) {
      const { change, relief } = opening(site, siteDepth);
      add(alone[site], [], change);
      for (const slot of closable)
        add(alone[site], alone[open[slot]], change + closing[slot] - relief[slot]);
    }
    const route = routes.leastDepth(site) < SHORTCUT * siteDepth ? routes.fastestTo(site) : [];
    const opened = route.filter((other) => !isOpen.has(other));
    if (opened.length < 2) continue;
    const slots = closable
      .filter((slot) => !route.includes(open[slot]))
      .slice(0, Math.max(0, open.length + opened.length - most));
    const others = opened.reduce((sum, other) => sum + (other === site ? 0 : fixedCost(other)), 0);
    const { change, relief } = opening(site, routes.leastDepth(site));
    add(
      opened,
      slots.map((slot) => open[slot]),
      slots.reduce((sum, slot) => sum + closing[slot] - relief[slot], change + others),
    );
  }
  return moves.sort((a, b) => a.change - b.change);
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

/** The delay from the root to a closed site, if an open one fed it. It is infinite if none has a link to it. */
function depthIfFed(
  { graph, nodeOf, hopDelay, hasRoot }: SiteProblem,
  { feeds }: Plan,
  site: number,
): number {
  let least = hasRoot ? Infinity : 0;
  for (let slot = 0; hasRoot && slot < feeds.open.length; slot++) {
    const from = feeds.open[slot];
    const arc = graph.arc(nodeOf[from], nodeOf[site]);
    if (arc >= 0) least = Math.min(least, feeds.depth[slot] + hopDelay[from] + graph.delay[arc]);
  }
  return least;
}
