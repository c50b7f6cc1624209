import { floats } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import type { Random } from '../../random.js';
import type { Budget } from '../../trees/budget.js';
import { buildTree } from '../../trees/build.js';
import type { SiteProblem } from '../problem.js';
import { Choices, fastestHomes } from './choices.js';
import { FeedLinks, type Feeds } from './feeds.js';
import { WeightedHomes } from './homes.js';
import { multipliersFrom, relax } from './multipliers.js';
import {
  arrivalOf,
  compareMisses,
  comparePlans,
  difference,
  excess,
  measurePlan,
  type Plan,
  ROUNDING,
  rentOf,
} from './plan.js';
import { polish } from './polish.js';

/** Rounds of the Lagrangian relaxation: for a first look at a plan, and before one is polished. */
const ROUNDS = { quick: 30, thorough: 120 } as const;
/** The steps for the first descent of the homes: a fixed number, and some for each pair of a member and a site. */
const DESCENT_STEPS = { base: 20_000, perCell: 10 } as const;
/** Up to this many sites, the root included, every tree of feeds is tried. */
const MAX_ALL_FEEDS = 6;

interface Request {
  /** The plan to beat. */
  readonly rival: Plan | undefined;
  /** What polishing the homes may take; 0 for a first look. */
  readonly polishSteps: number;
  /** What the feeds count for when the plan is held against the rival, if cheaper ones may yet be found. */
  readonly leastFeedCost?: number;
}

/** Finds the feeds and the homes for a given set of open sites. Each method gives undefined if it proves that they cannot beat the rival. */
export class SitePlanner {
  readonly #problem: SiteProblem;
  readonly #budget: Budget;
  readonly #random: Random;
  readonly #members: readonly number[];
  /** Whether a slower feed can make a better plan. */
  readonly #weighsFeeds: boolean;

  constructor(problem: SiteProblem, budget: Budget, random: Random) {
    this.#problem = problem;
    this.#budget = budget;
    this.#random = random;
    this.#members = [...problem.weight.keys()];
    this.#weighsFeeds = problem.minimize === 'cost' && problem.perRelay > 0;
  }

  /** A first look: homes under the fastest feeds, and then cheaper feeds that keep those homes on time. */
  sketch(open: readonly number[], rival: Plan | undefined): Plan | undefined {
    const { links, plan } = this.#underFastestFeeds(open, rival, 0);
    return plan && this.#withCheaperFeeds(links, plan, 'dcsph');
  }

  /** The best that polishing makes of a sketch, with feeds and homes chosen together. */
  refine(sketch: Plan, rival: Plan, polishSteps: number): Plan | undefined {
    const { links, plan } = this.#underFastestFeeds(sketch.feeds.open, rival, polishSteps);
    if (!plan) return undefined;
    let best = this.#better(sketch, this.#withCheaperFeeds(links, plan, 'auto'));
    if (!this.#weighsFeeds || best.unreached > 0) return best;
    const tryFeeds = (feeds: Feeds, request: Request): boolean => {
      const before = best;
      if (this.#budget.isLeft) best = this.#better(best, this.#under(feeds, request));
      return best !== before;
    };
    if (links.open.length <= MAX_ALL_FEEDS) {
      this.#budget.spent += 50 * links.open.length ** (links.open.length - 1);
      for (const feeds of links.undominated())
        if (feeds.cost < plan.feeds.cost)
          tryFeeds(feeds, { rival: this.#better(best, rival), polishSteps });
      return best;
    }
    const end = this.#budget.spent + 4 * polishSteps;
    for (let gains = true; gains; ) {
      const neighbours = this.#random.shuffle([...links.neighboursOf(best.feeds)]);
      this.#budget.spent += 10 * neighbours.length * links.open.length;
      gains = neighbours.some(
        (feeds) => this.#budget.spent < end && tryFeeds(feeds, { rival: best, polishSteps: 0 }),
      );
    }
    tryFeeds(best.feeds, { rival: best, polishSteps });
    return best;
  }

  /** Polishes a plan's own homes once more. One without multipliers has the fastest homes, which nothing betters. */
  finish(plan: Plan, steps: number): Plan {
    const { feeds, multipliers, overload, shortfall } = plan;
    if (!multipliers) return plan;
    const problem = this.#problem;
    const radius = problem.minimize === 'worst' ? lenient(plan.worst) : Infinity;
    const choices = new Choices(problem, feeds, fastestHomes(problem, feeds), radius);
    return polish(choices, plan, {
      unavoidable: overload + shortfall,
      multipliers,
      random: this.#random,
      budget: this.#budget,
      steps,
    });
  }

  #better(a: Plan, b: Plan | undefined): Plan {
    return b && comparePlans(this.#problem, b, a) < 0 ? b : a;
  }

  /** No other feeds bring any member sooner, so what these cannot meet, none can. */
  #underFastestFeeds(open: readonly number[], rival: Plan | undefined, polishSteps: number) {
    const links = new FeedLinks(this.#problem, open);
    const feeds = links.fastest();
    const leastFeedCost = this.#weighsFeeds ? links.leastCost() : feeds.cost;
    this.#budget.spent += 200 + (this.#problem.hasRoot ? 10 * open.length ** 2 : 0);
    return { links, plan: this.#under(feeds, { rival, polishSteps, leastFeedCost }) };
  }

  #under(feeds: Feeds, request: Request): Plan | undefined {
    const problem = this.#problem;
    const { minimize, capacity, price, totalWeight } = problem;
    const { rival, leastFeedCost = feeds.cost } = request;
    const fastest = measurePlan(problem, feeds, fastestHomes(problem, feeds));
    this.#budget.spent += 200 + this.#members.length * (8 + feeds.open.length);

    // The fastest homes miss least in all but capacity, and no homes fit more than there is room for.
    const room = feeds.open.reduce((sum, site) => sum + capacity[site], 0);
    const served = fastest.load.reduce((sum, load) => sum + load);
    const fewest = { ...fastest, overload: excess(served, room) };
    const order = rival ? compareMisses(fewest, rival) : -1;
    const fixedCost = rentOf(problem, feeds.open) + leastFeedCost;
    const least = minimize === 'cost' ? fixedCost : fastest[minimize];
    if (order > 0 || (rival && order === 0 && difference(least, rival[minimize]) > 0))
      return undefined;
    const isFastestBest = fastest.overload === 0 && !(minimize === 'cost' && price);
    if (isFastestBest || fastest.unreached > 0) return fastest;

    const toBeat = order === 0 ? rival : undefined;
    if (minimize === 'worst') return this.#leastWorst(fewest, request, toBeat);
    const goal =
      toBeat && (minimize === 'cost' ? toBeat.cost - fixedCost : toBeat.mean * totalWeight);
    return this.#assign(fewest, request, { radius: Infinity, goal });
  }

  /** A binary search for the least radius within which all members still fit. */
  #leastWorst(fastest: Plan, request: Request, toBeat: Plan | undefined): Plan | undefined {
    const problem = this.#problem;
    // The bound holds only against a plan that misses no more than it must.
    const within = (radius: number, other: Plan | undefined): Plan | undefined => {
      const isBounded = other && compareMisses(other, fastest) === 0;
      return this.#assign(fastest, request, {
        radius,
        goal: isBounded ? radius * problem.totalWeight : undefined,
      });
    };
    let best = within(lenient(toBeat?.worst ?? Infinity), toBeat);
    if (!best) return undefined;
    const { worst } = best;
    const radii = new Choices(problem, fastest.feeds, fastest.home, worst).value
      .filter((arrival) => arrival >= fastest.worst && arrival < worst)
      .sort();
    // The largest comes first, since mostly not even that is possible.
    for (let [low, i] = [0, radii.length - 1]; i >= low; ) {
      const found = this.#better(best, within(radii[i], best));
      if (found === best) low = i + 1;
      best = found;
      const high = radii.findLastIndex((radius) => radius < found.worst);
      i = high < low ? -1 : (low + high) >> 1;
    }
    return best;
  }

  /** `fastest` has the fastest homes, and the least misses that any can have. `goal` is the total value above which homes with no more misses are of no use. */
  #assign(
    fastest: Plan,
    { rival, polishSteps }: Request,
    { radius, goal }: { radius: number; goal: number | undefined },
  ): Plan | undefined {
    const [problem, budget, members] = [this.#problem, this.#budget, this.#members];
    const { feeds } = fastest;
    const choices = new Choices(problem, feeds, fastest.home, radius);
    budget.spent += 300 + 4 * choices.value.length;
    const homesUnder = (multipliers: Float64Array): Plan => {
      const homes = new WeightedHomes(choices, budget);
      homes.place(members, multipliers);
      homes.descend(members, DESCENT_STEPS.base + DESCENT_STEPS.perCell * choices.value.length);
      return { ...measurePlan(problem, feeds, homes.home), multipliers };
    };
    const totalValue = ({ home }: Plan): number =>
      home.reduce(
        (sum, slot, m) => sum + problem.weight[m] * choices.value[m * choices.slots + slot],
        0,
      );

    const start = multipliersFrom(rival, choices);
    const first = goal === undefined ? homesUnder(start) : undefined;
    const aim = (1 + 10 * ROUNDING) * (goal ?? totalValue(first as Plan));
    const rounds = polishSteps > 0 ? ROUNDS.thorough : ROUNDS.quick;
    const { bound, multipliers } = relax(
      choices,
      { start, tolerated: fastest, goal: aim, rounds },
      budget,
    );
    if (!first && bound > aim) return undefined;
    const plan = this.#better(homesUnder(multipliers), first);
    if (polishSteps === 0) return plan;
    const unavoidable = fastest.overload + fastest.shortfall;
    const options = { unavoidable, multipliers, random: this.#random, budget, steps: polishSteps };
    return { ...polish(choices, plan, options), multipliers };
  }

  /** The tree search finds cheap feeds within a deadline for each site, which keeps its members as much on time as they are. */
  #withCheaperFeeds(links: FeedLinks, plan: Plan, algorithm: 'dcsph' | 'auto'): Plan {
    const problem = this.#problem;
    const { feeds, home } = plan;
    if (!this.#weighsFeeds || plan.unreached > 0 || feeds.cost <= lenient(links.leastCost()))
      return plan;
    const deadline = floats(feeds.open.length).fill(Infinity);
    for (const [member, slot] of home.entries()) {
      const arrival = arrivalOf(problem, feeds, member, slot);
      const target = arrival <= lenient(problem.targetDelay) ? problem.targetDelay : Infinity;
      const slack = Math.max(0, Math.min(problem.maxDelay[member], target) - arrival);
      deadline[slot] = Math.min(deadline[slot], feeds.depth[slot] + slack);
    }
    const ids = feeds.open.map((site) => problem.siteIds[site]);
    const slotOf = new Map(ids.map((id, slot) => [id, slot]));
    const tree = buildTree(problem.network, {
      root: ids[0],
      members: ids,
      relays: [],
      maxDelay: (id) => deadline[slotOf.get(id) as number],
      hopDelay: (id) => problem.hopDelay[feeds.open[slotOf.get(id) as number]],
      algorithm,
      effort: 0.1,
    });
    this.#budget.spent += (algorithm === 'auto' ? 50_000 : 3000) * ids.length;
    const parent = Int32Array.from(ids, (id) => slotOf.get(tree.parent(id) as string) ?? -1);
    const rewired = measurePlan(problem, links.withParents(parent) as Feeds, home);
    return this.#better(plan, { ...plan, ...rewired });
  }
}
