// The sets of sites that the search for a plan begins with.
import type { Random } from '../random.js';
import type { SiteRoutes } from './fleet/routes.js';
import { DelayTable } from './median/delay-table.js';
import { searchBySwaps } from './median/search.js';
import type { SiteProblem } from './problem.js';

/** The kept sites with the routes that they need, and those that bring the members soonest, limits aside. */
export function startingSites(
  problem: SiteProblem,
  routes: SiteRoutes,
  {
    steps,
    random,
    onProgress,
  }: { steps: number; random: Random; onProgress: (done: number) => void },
): number[] {
  const { siteIds, weight, minimize, most } = problem;
  const withRoutes = [
    ...new Set(problem.kept.flatMap((site) => routes.toFeed(site, problem.kept))),
  ];
  const kept = withRoutes.length <= most ? withRoutes : [...problem.kept];
  const depth = Float64Array.from(siteIds, (_, site) => routes.likelyDepth(site));
  const free = [...siteIds.keys()].filter((site) => !kept.includes(site) && depth[site] < Infinity);
  const count = Math.min(free.length, likelySize(problem) - kept.length);
  let chosen = count === free.length ? free : [];
  if (count > 0 && count < free.length) {
    const median = {
      table: new DelayTable({ ...problem, kept }, free, depth),
      weights: weight,
      count,
      minimize: minimize === 'worst' ? minimize : 'mean',
    } as const;
    chosen = Array.from(searchBySwaps(median, steps, random, onProgress).open, (i) => free[i]);
  }
  return [...kept, ...chosen].sort((a, b) => a - b);
}

/** For the least delay, as many sites as are allowed. For the least bill, as many of the usual capacity as hold all the weight. */
function likelySize({ minimize, capacity, totalWeight, fewest, most }: SiteProblem): number {
  if (minimize !== 'cost') return most;
  const usual = capacity.toSorted()[capacity.length >> 1];
  return Math.max(fewest, Math.min(most, Math.ceil(totalWeight / usual)));
}

/** Sets that go by capacity alone: the kept sites with the largest others, or with those that give most room for their rent. */
export function roomiestSites(problem: SiteProblem, routes: SiteRoutes): number[][] {
  const { siteIds, kept, capacity, rent, totalWeight, minimize, fewest, most } = problem;
  const roomAt = (site: number): number => Math.min(totalWeight, capacity[site]);
  const free = [...siteIds.keys()].filter(
    (site) =>
      !kept.includes(site) &&
      roomAt(site) > 0 &&
      routes.toFeed(site, kept).length === 1 &&
      routes.likelyDepth(site) < Infinity,
  );
  const byRoom = free.toSorted((a, b) => roomAt(b) - roomAt(a));
  const byRent = byRoom.toSorted((a, b) => rent[a] / roomAt(a) - rent[b] / roomAt(b));
  return (minimize === 'cost' ? [byRoom, byRent] : [byRoom]).flatMap((order) => {
    const open = [...kept];
    let room = kept.reduce((sum, site) => sum + roomAt(site), 0);
    for (const site of order) {
      if (
        open.length >= most ||
        (minimize === 'cost' && open.length >= fewest && room >= totalWeight)
      )
        break;
      open.push(site);
      room += roomAt(site);
    }
    return open.length >= fewest ? [open.sort((a, b) => a - b)] : [];
  });
}
