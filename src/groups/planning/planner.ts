import { Random } from '../../random.js';
import { LocalSearch } from '../../trees/live/local-search.js';
import { compareFaults, countFaults, type Score } from '../../trees/live/ranking.js';
import { Repair } from '../../trees/live/repair.js';
import type { Context } from '../forest/context.js';
import type { GroupTree } from '../forest/group-tree.js';
import { type Share, STEPS_PER_NODE, type Terms } from '../limits/share.js';
import { Builder } from './builder.js';
import { CallBudget } from './call-budget.js';
import { Cause, type Job, LEEWAY } from './job.js';
import { Planning, type Tools } from './planning.js';
import { rebuildTree } from './rebuild-strategy.js';
import { repairTree } from './repair-strategy.js';

/**
 * What a new parent must save, in units of one member's share of the tree: of its cost; of its worst delay or diameter;
 * and in the tree of homes, where one move changes many trees.
 */
const MOVE_PRICE = { cost: 0.05, minMax: 0.1, home: 0.15 } as const;
/**
 * Where the worst delay is minimised over connections that trees share, this much of all edges' delays counts too. A long link
 * that is opened for one pair stays, and is then all that other trees have.
 */
const SHARED_DELAY_SHARE = 0.25;
/** What looking at a tree counts for against a call's budget, in steps. */
const STEPS_PER_TREE = 250;

/** Decides whether a tree is to change, and by which strategy. It owns the search's scratch memory. */
export class Planner implements Tools {
  readonly search: LocalSearch;
  readonly builder: Builder;
  budget: CallBudget;
  readonly #effort: number;
  readonly #share: Share | undefined;

  /** `share` is undefined unless the trees have limits in common. */
  constructor(context: Context, share: Share | undefined) {
    this.#effort = context.settings.effort;
    this.#share = share;
    this.search = new LocalSearch(new Random(context.settings.seed));
    this.builder = new Builder();
    this.budget = new CallBudget(0);
  }

  /** Whether the present call may still look for savings. */
  get hasTime(): boolean {
    return this.budget.savings.isLeft;
  }

  beginCall(): void {
    this.budget = new CallBudget(this.#effort);
  }

  /** Takes note of trees that the call must look at, which leaves it less time for savings. */
  chargeTrees(trees: number): void {
    this.budget.savings.spent += STEPS_PER_TREE * trees;
  }

  plan(tree: GroupTree, job: Job): void {
    if (tree.followScope(job.centres)) job.raise(Cause.NETWORK);
    if (this.#share && !tree.isForHomes) this.#within(tree, {}, () => this.#plan(tree, job));
    else this.#plan(tree, job);
  }

  /** Changes a planned tree by `work`, and returns how it ranked before and ranks now, without overload, prices and lateness that makes nobody late. */
  adjust(
    tree: GroupTree,
    terms: Terms,
    work: (repair: Repair) => void,
  ): { before: Score; after: Score } {
    const { live } = tree;
    const repair = new Repair(live, this.search);
    const scoreNow = (): Score => {
      const score = repair.score();
      const objective = live.goal.minimize === 'cost' ? score.cost : score.delay;
      return { ...score, lateness: score.late > 0 ? score.lateness : 0, overload: 0, objective };
    };
    let before: Score | undefined;
    this.#within(tree, terms, () => {
      tree.updateGoal(1, tree.hasLateness);
      setPrices(tree);
      before = scoreNow();
      if (live.goal.members.length > 0) work(repair);
    });
    return { before: before as Score, after: scoreNow() };
  }

  #within(tree: GroupTree, terms: Terms, plan: () => void): void {
    const mend = (): void => {
      tree.updateGoal();
      new Repair(tree.live, this.search).attachLoose();
    };
    if (!this.#share) plan();
    else {
      this.budget.savings.spent += STEPS_PER_NODE * tree.slotCount;
      this.#share.lend(tree, terms, plan, mend);
    }
  }

  #plan(tree: GroupTree, job: Job): void {
    const planning = new Planning(tree, job, this);
    tree.updateGoal(1, job.cause > Cause.LEAVES && this.hasTime && tree.leaves?.isOutdated);
    if (tree.scope.root < 0) {
      tree.owedSteps = 0;
      tree.isOwedBuild = false;
      return;
    }
    setPrices(tree);
    const rebuilds = tree.context.settings.strategy === 'rebuild' && !tree.isForHomes;
    const strategy = rebuilds ? rebuildTree : repairTree;
    if (job.cause > Cause.LEAVES) strategy(planning);
    else mendIfBroken(planning, strategy, rebuilds ? tree.builtFaults : 0);
  }
}

/** Jitter, and leaves at homes that the tree has, move edges only if that mends a fault beyond those `tolerated`. */
function mendIfBroken(
  planning: Planning,
  strategy: (planning: Planning) => void,
  tolerated: number,
): void {
  const { tree, job, repair } = planning;
  const isJitter = job.cause === Cause.JITTER;
  const leeway = isJitter ? LEEWAY : 1;
  const isTolerable = (score: Score): boolean =>
    countFaults(score) <= tolerated || (isJitter && score.overload + score.late === 0);
  if (isTolerable(repair.score())) return;
  tree.updateGoal(leeway, true);
  const before = repair.score();
  if (isTolerable(before)) return;

  const mark = tree.live.journal.length;
  tree.updateGoal(1, true);
  strategy(planning);
  tree.updateGoal(leeway, true);
  if (compareFaults(repair.score(), before) < 0) return;
  tree.live.journal.rollBack(mark);
  tree.builtFaults = Math.max(tree.builtFaults, countFaults(before));
}

function setPrices({ live, isForHomes, context }: GroupTree): void {
  const { goal } = live;
  const isByCost = goal.minimize === 'cost';
  const price = isForHomes ? MOVE_PRICE.home : isByCost ? MOVE_PRICE.cost : MOVE_PRICE.minMax;
  const measure = isByCost ? live.cost : live.height[goal.root];
  const sharesLinks = context.settings.maxConnections !== undefined && !isForHomes;
  goal.delayShare = sharesLinks && !isByCost ? SHARED_DELAY_SHARE : 0;
  goal.movePrice = (price * measure) / Math.max(1, goal.members.length);
}
