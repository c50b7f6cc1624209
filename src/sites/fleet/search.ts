import type { Random } from '../../random.js';
import { Budget } from '../../trees/budget.js';
import type { SiteProblem } from '../problem.js';
import { rankMoves } from './estimates.js';
import { afterMove, afterRandomMove } from './moves.js';
import { comparePlans, type Plan } from './plan.js';
import { SitePlanner } from './planner.js';
import type { SiteRoutes } from './routes.js';

/** The share of the steps that goes to choosing the sites. The rest refines the best few plans. */
const SEARCH_SHARE = 0.7;
/** The share of the steps that one polishing of a plan's homes may take. */
const POLISH_SHARE = 0.02;
/** The share of the steps that the last polishing of the winner may take, beyond the budget. */
const FINISH_SHARE = 0.1;
/** A plan that still misses a capacity or the target in the end is refined up to this many times more. */
const RETRIES = 3;
/** The moves from a plan that are tried before it counts as a local optimum: a fixed number, and some for each open site. */
const TRIES = { base: 20, perSite: 2 } as const;
/** A shake makes up to this many moves at random. */
const MOST_SHAKEN = 4;
/** The search ends after this many shakes without a gain for each site on offer, at an effort of 1. */
const PATIENCE_PER_SITE = 5;

interface SearchOptions {
  readonly steps: number;
  readonly effort: number;
  readonly random: Random;
  readonly onProgress: (done: number) => void;
}

/** The number of ways to choose the open sites, or some number past `enough`. */
function countSets({ siteIds, kept, fewest, most }: SiteProblem, enough: number): number {
  const free = siteIds.length - kept.length;
  let total = 0;
  for (let size = 0, ways = 1; size <= most - kept.length && total <= enough; size++) {
    if (size >= fewest - kept.length) total += ways;
    ways *= (free - size) / (size + 1);
  }
  return total;
}

/** Whether the steps are enough for a first look at every set of sites. */
export function canTryAll(problem: SiteProblem, steps: number): boolean {
  const { weight, most, hasRoot } = problem;
  const affordable =
    (SEARCH_SHARE * steps) / (1000 + most * (4 * weight.length + (hasRoot ? 10 * most : 0)));
  return countSets(problem, affordable) <= affordable;
}

/**
 * Chooses the sites by iterated local search, or tries every set if there are few. Each set gets a sketch of its feeds and homes,
 * unless a bound shows that it cannot win. The sets that are left in the end are refined, the most promising first.
 */
export class FleetSearch {
  readonly #problem: SiteProblem;
  readonly #options: SearchOptions;
  readonly #budget: Budget;
  readonly #planner: SitePlanner;
  readonly #routes: SiteRoutes;
  /** By set of sites: its sketch, or else a plan that it cannot beat. */
  readonly #sketches = new Map<string, Plan>();
  readonly #beatenBy = new Map<string, Plan>();
  #nextReport = 0;

  constructor(problem: SiteProblem, routes: SiteRoutes, options: SearchOptions) {
    this.#problem = problem;
    this.#options = options;
    this.#budget = new Budget(options.steps);
    this.#planner = new SitePlanner(problem, this.#budget, options.random);
    this.#routes = routes;
  }

  /** It goes on from the best of the sets in `starts`. */
  run(starts: readonly (readonly number[])[]): Plan {
    const { steps } = this.#options;
    const [start] = starts
      .map((open) => this.#sketch(open, undefined) as Plan)
      .sort((a, b) => this.#compare(a, b));
    const first = this.#descend(start);
    let best = canTryAll(this.#problem, steps) ? this.#tryAll(first) : this.#iterate(first);
    const sketches = this.#inOrderOfPromise(best);
    const refine = (sketch: Plan): void => {
      const plan = this.#planner.refine(sketch, best, POLISH_SHARE * steps);
      if (plan && this.#compare(plan, best) < 0) best = plan;
      this.#report();
    };
    for (const sketch of sketches)
      if (sketch === sketches[0] || this.#budget.isLeft) refine(sketch);
    for (let i = 0; i < RETRIES && best.overload + best.shortfall > 0 && this.#budget.isLeft; i++)
      refine(best);
    return this.#planner.finish(best, FINISH_SHARE * steps);
  }

  /** By rank, but every other one is a sketch that would beat the best if it were packed a little better. */
  #inOrderOfPromise(best: Plan): Plan[] {
    const { minimize, totalWeight, weight } = this.#problem;
    const ranked = [...this.#sketches.values()].sort((a, b) => this.#compare(a, b));
    const nearMisses = ranked
      .filter((plan) => plan[minimize] < best[minimize] && plan.unreached === 0)
      .filter((plan) => plan.overload + plan.shortfall < totalWeight / weight.length)
      .sort((a, b) => a.overload + a.shortfall - (b.overload + b.shortfall));
    return [...new Set(ranked.flatMap((plan, i) => [plan, ...nearMisses.slice(i, i + 1)]))];
  }

  #compare(a: Plan, b: Plan): number {
    return comparePlans(this.#problem, a, b);
  }

  get #isSearching(): boolean {
    return this.#budget.spent < SEARCH_SHARE * this.#options.steps;
  }

  #report(): void {
    const { steps, onProgress } = this.#options;
    if (this.#budget.spent < this.#nextReport) return;
    this.#nextReport = this.#budget.spent + steps / 100;
    onProgress(Math.min(this.#budget.spent, steps));
  }

  /** A first, rough plan for a set of sites; undefined if the set cannot beat the rival. */
  #sketch(open: readonly number[], rival: Plan | undefined): Plan | undefined {
    const key = open.join();
    const victor = this.#beatenBy.get(key);
    this.#budget.spent += 100 + 20 * open.length;
    if (this.#sketches.has(key)) return this.#sketches.get(key);
    if (rival && victor && this.#compare(rival, victor) <= 0) return undefined;
    const plan = this.#planner.sketch(open, rival);
    if (plan) this.#sketches.set(key, plan);
    else this.#beatenBy.set(key, rival as Plan);
    this.#report();
    return plan;
  }

  /** Takes the first of the most promising moves that gains, until none does. It goes on past the budget while the plan is of no use. */
  #descend(start: Plan): Plan {
    for (let plan = start; ; ) {
      const isUsable = plan.unreached === 0 && plan.overload === 0;
      const next = (this.#isSearching || !isUsable) && this.#firstGain(plan);
      if (!next) return plan;
      plan = next;
    }
  }

  #firstGain(plan: Plan): Plan | undefined {
    const { delay, siteIds } = this.#problem;
    const tries = TRIES.base + TRIES.perSite * plan.feeds.open.length;
    this.#budget.spent += 8 * delay.length + 50 * siteIds.length * plan.feeds.open.length;
    for (const { opened, closed } of rankMoves(this.#problem, plan, this.#routes).slice(0, tries)) {
      const next = this.#sketch(afterMove(plan.feeds.open, opened, closed), plan);
      if (next && this.#compare(next, plan) < 0) return next;
    }
    return undefined;
  }

  #iterate(start: Plan): Plan {
    const patience = this.#options.effort * PATIENCE_PER_SITE * this.#problem.siteIds.length;
    let best = start;
    for (let idle = 0; idle < patience && this.#isSearching; idle++) {
      let { open } = best.feeds;
      for (let moves = 2 + (idle % (MOST_SHAKEN - 1)); moves > 0; moves--)
        open = afterRandomMove(this.#problem, open, this.#routes, this.#options.random);
      const plan = this.#descend(this.#sketch(open, undefined) as Plan);
      if (this.#compare(plan, best) >= 0) continue;
      best = plan;
      idle = 0;
    }
    return best;
  }

  #tryAll(start: Plan): Plan {
    const { siteIds, kept, fewest, most } = this.#problem;
    const free = [...siteIds.keys()].filter((site) => !kept.includes(site));
    let best = start;
    const extend = (sites: readonly number[], next: number, size: number): void => {
      if (sites.length < size) {
        for (let i = next; i <= free.length - size + sites.length && this.#isSearching; i++)
          extend([...sites, free[i]], i + 1, size);
        return;
      }
      const plan = this.#sketch(
        sites.toSorted((a, b) => a - b),
        best,
      );
      if (plan && this.#compare(plan, best) < 0) best = plan;
    };
    for (let size = fewest; size <= most; size++) extend(kept, 0, size);
    return best;
  }
}
