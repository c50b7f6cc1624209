import { firstAtLeast } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Random } from '../../random.js';
import { goalOf } from '../live/goal.js';
import { Journal } from '../live/journal.js';
import { LiveTree } from '../live/live-tree.js';
import { LocalSearch } from '../live/local-search.js';
import { hasFaults, isBetter, isEqualButForDelay, type Score } from '../live/ranking.js';
import { scoreOf } from '../live/score.js';
import type { Parents, Problem } from '../problem/problem.js';
import { FeasibilitySearch } from './feasibility.js';

/** The temperature at the start of a cooling, in units of one member's share of the tree. */
const FIRST_TEMPERATURE = 0.25;
const LAST_TEMPERATURE = 0.02;
/** Among trees of equal cost, a move typically may add this share of the delay at first. */
const TIE_TEMPERATURE = 0.03;

/** One cooling takes this many steps for each member; past the cap, it is shorter and starts cooler. */
const STEPS_PER_MEMBER = 13_000;
const CAP = { steps: 2_800_000, perMember: 200 } as const;
/** The cap is lower by this share if all nodes are leaves, since an exact assignment has placed those already. */
const LEAF_DISCOUNT = 0.55;
/** Whatever the cap, a cooling takes this many steps for each member that may forward. */
const LEAST_STEPS_PER_FORWARDER = 7000;
/** Small groups have few good trees that lie far apart, so they get up to this factor more. */
const SMALL = { members: 28, factor: 4 } as const;
/** Small groups with prices get this factor more again: a cheap link is then often a slow one, and good trees are rarer still. */
const PRICED_FACTOR = 2;
/** With senders, a move changes the paths between many pairs, and takes more steps. */
const SENDERS_FACTOR = 1.8;
/** Each relay on offer adds steps, the more the more links nodes have. */
const RELAY_STEPS = { each: 500, perLink: 20, most: 4400 } as const;
/** While a bound that might be met is not, the search goes on up to this many times as long. */
const OVERTIME = 4;
/**
 * Between those coolings, a search for any tree within the bounds gets a share of their steps. It would get nowhere unless
 * a cooling has `stepsPerArc` steps for each arc.
 */
const FEASIBILITY = { share: 0.5, stepsPerArc: 20 } as const;

/** The steps of one cooling, and its temperatures as a share of the usual ones. */
export function scheduleOf(problem: Problem): { length: number; temperature: number } {
  const { graph, members, minimize, senders } = problem;
  const wanted =
    STEPS_PER_MEMBER *
    Math.max(members.length, Math.min(SMALL.members, SMALL.factor * members.length));
  const discount = LEAF_DISCOUNT * (1 - graph.forwarders / graph.size);
  const granted = Math.min(wanted, (1 - discount) * (CAP.steps + CAP.perMember * members.length));
  const least =
    LEAST_STEPS_PER_FORWARDER * firstAtLeast(members, graph.forwarders, 0, members.length);
  const isSmallAndPriced =
    minimize === 'cost' && graph.cost !== graph.delay && members.length < SMALL.members;
  const { each, perLink, most } = RELAY_STEPS;
  const perRelay = Math.min(most, each + (perLink * graph.to.length) / graph.size);
  const usual =
    (isSmallAndPriced ? PRICED_FACTOR : 1) * (senders ? SENDERS_FACTOR : 1) * granted +
    perRelay * (graph.size - members.length);
  return {
    length: Math.max(usual, least),
    temperature: (Math.max(granted, least) / wanted) * (minimize === 'cost' ? 1 : 0.3),
  };
}

/**
 * Simulated annealing: keep each move of a local search if the tree is not much worse for it. It may pass through trees
 * that break a bound, at a penalty.
 */
export class Annealer {
  readonly tree: LiveTree;
  readonly #problem: Problem;
  readonly #search: LocalSearch;
  #best: { readonly parents: Parents; readonly score: Score } | undefined;

  constructor(problem: Problem) {
    this.tree = new LiveTree(goalOf(problem), new Journal());
    this.#problem = problem;
    this.#search = new LocalSearch(new Random(problem.seed));
  }

  /** The best tree that was offered or found. */
  get best(): { readonly parents: Parents; readonly score: Score } {
    return this.#best as { parents: Parents; score: Score };
  }

  /** Takes note of a tree that was found elsewhere. */
  offer(parents: Parents): Score {
    const score = scoreOf(this.tree.load(parents));
    this.#keepChanges();
    this.#note(score);
    return score;
  }

  /** Cools `effort` times, from the most promising of `starts`. The first of them sets the scale. `shares` scale the usual schedule. */
  run(starts: readonly Parents[], effort: number, shares = { temperature: 1, length: 1 }): void {
    const { tree } = this;
    this.#search.use(tree.load(starts[0]));
    const energies = starts.map((parents) => this.#search.energy(this.offer(parents)));
    tree.load(starts[energies.indexOf(Math.min(...energies))]);

    const schedule = scheduleOf(this.#problem);
    const length = shares.length * schedule.length;
    const temperature = shares.temperature * schedule.temperature;
    const steps = (): number => length * effort * (hasFaults(this.best.score) ? OVERTIME : 1);
    const { graph, senders } = this.#problem;
    const mayBranch = !senders && FEASIBILITY.stepsPerArc * graph.to.length <= length;
    let feasibility: FeasibilitySearch | undefined;
    for (let spent = 0; spent < steps(); spent += length) {
      if (spent > 0 && mayBranch && hasFaults(this.best.score)) {
        feasibility ??= new FeasibilitySearch(graph, tree.goal);
        const found = feasibility.advance(FEASIBILITY.share * length);
        if (found) {
          this.offer(found);
          // It has not been searched for cost at all, so it gets a cooling whatever the effort.
          this.#cool(length, temperature, () => length);
          continue;
        }
      }
      this.#cool(length, temperature, () => steps() - spent);
    }
  }

  /** Searches from `start` only until the degrees hold, and returns the best tree. */
  relieve(start: Parents): Parents {
    this.offer(start);
    this.#search.use(this.tree);
    const { length, temperature } = scheduleOf(this.#problem);
    for (let i = 0; i < OVERTIME; i++)
      this.#cool(length, temperature, () => (this.best.score.overload > 0 ? length : 0));
    return this.best.parents;
  }

  /** Goes on from the best tree for `steps`, through trees that are equal to it in all but delay, to make that less. */
  lessenDelay(steps: number): void {
    const { tree } = this;
    const search = this.#search;
    const { members } = tree.goal;
    const { pairs } = tree;
    const delayTo = (v: number): number =>
      pairs ? Math.max(0, pairs.span.worstTo(v)) : tree.depth[v];
    // The mean delay shows the way where a move leaves the worst as it is.
    const energy = ({ delay }: Score): number =>
      delay + members.reduce((sum, v) => sum + delayTo(v), 0) / members.length;
    let current = energy(scoreOf(tree.load(this.best.parents)));
    const firstTemperature = TIE_TEMPERATURE * current;
    search.use(tree);
    for (tree.steps = 0; tree.steps < steps; tree.steps += members.length) {
      search.drawPrices(false, Infinity);
      search.holdBounds();
      // Delay decides only between places of the same cost.
      search.placer.prices.delayWeight = 1e-9 * search.rate;
      const { score: best } = this.best;
      const score = search.move(search.ruin.pickCentre(), lenient(best.objective));
      const isTie = score !== undefined && isEqualButForDelay(score, best);
      if (isTie) this.#note(score);
      const temperature = firstTemperature * (1 - tree.steps / steps);
      const ceiling = current - temperature * Math.log(1 - search.random.float());
      if (isTie && energy(score) <= ceiling) {
        current = energy(score);
        this.#keepChanges();
      } else search.undo();
    }
  }

  /** One cooling of `length` steps, which breaks off once `steps()` are spent. */
  #cool(length: number, temperatureShare: number, steps: () => number): void {
    const { tree } = this;
    const search = this.#search;
    const fall = Math.log(LAST_TEMPERATURE / FIRST_TEMPERATURE);
    let current = scoreOf(tree);
    for (tree.steps = 0; tree.steps < Math.min(length, steps()); ) {
      const temperature = FIRST_TEMPERATURE * Math.exp((fall * tree.steps) / length);
      search.drawPrices(current.overload > 0 || current.lateness > 0, this.best.score.objective);
      const ceiling = search.ceiling(current, temperatureShare * temperature);
      const score = search.move(search.pickCentre(current), ceiling);
      if (score) this.#note(score);
      if (score && search.energy(score) <= ceiling) {
        current = score;
        this.#keepChanges();
      } else search.undo();
    }
  }

  #keepChanges(): void {
    this.tree.journal.length = 0;
  }

  #note(score: Score): void {
    if (!this.#best || isBetter(score, this.#best.score))
      this.#best = { parents: this.tree.toParents(), score };
  }
}
