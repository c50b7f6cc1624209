import { ArborcastError, showAll } from '../errors.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { withArrays } from '../options.js';
import { Random } from '../random.js';
import { fastestHomes } from './fleet/choices.js';
import { FeedLinks } from './fleet/feeds.js';
import { measurePlan, type Plan } from './fleet/plan.js';
import { SiteRoutes } from './fleet/routes.js';
import { canTryAll, FleetSearch } from './fleet/search.js';
import { checkSiteOptions, type SiteOptions } from './options.js';
import { type SiteProblem, siteProblemOf } from './problem.js';
import { type Sites, sitesOf } from './result.js';
import { roomiestSites, startingSites } from './start.js';

/** The steps that one unit of effort buys: a fixed number, and some for each pair of a member and a candidate. */
const STEPS = {
  /** The steps where every member takes its fastest site. */
  simple: { base: 10_000_000, perCell: 500 },
  /** The steps where capacities or prices make the homes a search of their own. */
  full: { base: 60_000_000, perCell: 5000 },
} as const;
/** Candidates beyond this many add no steps to a full search. */
const MAX_PAID_CANDIDATES = 100;
/** The share of the simple steps that goes to the p-median, where that is only the start of the search. */
const START_SHARE = 0.2;

/**
 * Plans a fleet: which sites to rent, who feeds each, and which serves each member. A limit that it misses is listed in
 * `violations`. Throws `UNREACHABLE` if it finds no plan with a link to every member.
 */
export function chooseRelays(network: Network, options: SiteOptions): Sites {
  return chooseAtLeast(0, network, options);
}

/** The best plan that has at least `count` sites, even if some of them serve nobody. */
export function chooseAtLeast(count: number, network: Network, given: SiteOptions): Sites {
  checkNetwork('chooseRelays', network);
  checkSiteOptions(given);
  const options = withArrays(given);
  const posed = siteProblemOf(network, options);
  const problem = { ...posed, fewest: Math.max(posed.fewest, count + Number(posed.hasRoot)) };
  const routes = new SiteRoutes(problem);
  checkLinks(problem, routes);
  const plan = search(problem, routes, options);
  if (plan.unreached > 0) throw unreachedError(problem, plan);
  return sitesOf(problem, count > 0 ? plan : withoutIdleSites(problem, plan), options.target);
}

function search(problem: SiteProblem, routes: SiteRoutes, options: SiteOptions): Plan {
  const { effort = 1, seed = 1, onProgress = () => {} } = options;
  const { weight, siteIds, capacity, maxDelay, minimize } = problem;
  const random = new Random(seed);
  const hasCapacities = capacity.some((room) => room < Infinity);
  const isSimple = minimize !== 'cost' && !hasCapacities;
  const simpleSteps = effort * (STEPS.simple.base + STEPS.simple.perCell * problem.delay.length);
  const paidCells = weight.length * Math.min(siteIds.length, MAX_PAID_CANDIDATES);
  const steps = isSimple
    ? simpleSteps
    : effort * (STEPS.full.base + STEPS.full.perCell * paidCells);
  const hasLimits = problem.targetDelay < Infinity || maxDelay.some((limit) => limit < Infinity);
  const triesAll = canTryAll(problem, steps);
  const isMedian = isSimple && !problem.hasRoot && !hasLimits && !triesAll;

  const startSteps = isMedian ? steps : triesAll ? 0 : Math.min(steps, simpleSteps) * START_SHARE;
  const total = isMedian ? steps : startSteps + steps;
  const start = startingSites(problem, routes, {
    steps: startSteps,
    random,
    onProgress: (done) => onProgress(done, total),
  });
  if (isMedian) {
    const feeds = new FeedLinks(problem, start).fastest();
    return measurePlan(problem, feeds, fastestHomes(problem, feeds));
  }
  return new FleetSearch(problem, routes, {
    steps,
    effort,
    random,
    onProgress: (done) => onProgress(startSteps + done, total),
  }).run([start, ...(hasCapacities ? roomiestSites(problem, routes) : [])]);
}

/** Drops the sites that are not kept and pass nothing on to any member or kept site. */
function withoutIdleSites(problem: SiteProblem, plan: Plan): Plan {
  const { open, parent } = plan.feeds;
  const needed = new Set<number>();
  for (const first of [...plan.home, ...problem.kept.map((site) => open.indexOf(site))])
    for (let slot = first; slot >= 0 && !needed.has(slot); slot = parent[slot]) needed.add(slot);
  if (needed.size === open.length) return plan;
  const slots = [...needed].sort((a, b) => a - b);
  const links = new FeedLinks(
    problem,
    slots.map((slot) => open[slot]),
  );
  const feeds = links.fastest(Int32Array.from(slots, (slot) => slots.indexOf(parent[slot])));
  return measurePlan(
    problem,
    feeds,
    plan.home.map((slot) => slots.indexOf(slot)),
  );
}

function checkLinks(
  { siteIds, memberIds, kept, delay, hasRoot }: SiteProblem,
  routes: SiteRoutes,
): void {
  const isFed = (site: number): boolean => routes.likelyDepth(site) < Infinity;
  const unfed = kept.filter((site) => !isFed(site)).map((site) => siteIds[site]);
  if (unfed.length > 0)
    throw new ArborcastError(
      'UNREACHABLE',
      `No route leads from the root through the candidates to the existing ${showAll(unfed)}. Measure a link to each.`,
    );
  const fed = [...siteIds.keys()].filter(isFed);
  const unlinked = memberIds.filter((_, member) =>
    fed.every((site) => delay[site * memberIds.length + member] === Infinity),
  );
  if (unlinked.length > 0)
    throw new ArborcastError(
      'UNREACHABLE',
      `${hasRoot ? 'Neither the root nor a candidate that it reaches' : 'No candidate'} has a link to ${showAll(unlinked)}. Measure one, or leave them out of \`members\`.`,
    );
}

function unreachedError(problem: SiteProblem, { feeds, home }: Plan): ArborcastError {
  const { siteIds, memberIds, most, hasRoot } = problem;
  const unreached = [
    ...memberIds.filter((_, member) => home[member] < 0),
    ...feeds.open.filter((_, slot) => feeds.depth[slot] === Infinity).map((site) => siteIds[site]),
  ];
  return new ArborcastError(
    'UNREACHABLE',
    `No choice of ${most - Number(hasRoot)} was found with a link to every member; the best leaves out ${showAll([...new Set(unreached)])}. Raise \`count\`, or measure more links.`,
  );
}
