import { Random } from '../../random.js';
import { LocalSearch } from '../../trees/live/local-search.js';
import { compareFaults, countFaults, type Score } from '../../trees/live/ranking.js';
import type { Context } from '../forest/context.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { Settings } from '../options.js';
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
/** What looking at a tree counts for against a call's budget, in steps. */
const STEPS_PER_TREE = 250;

/** Decides whether a tree is to change, and by which strategy. It owns the search's scratch memory. */
export class Planner implements Tools {
  readonly settings: Settings;
  readonly search: LocalSearch;
  readonly builder: Builder;
  budget: CallBudget;

  constructor(context: Context) {
    this.settings = context.settings;
    this.search = new LocalSearch(new Random(context.settings.seed));
    this.builder = new Builder(context);
    this.budget = new CallBudget(0);
  }

  /** Whether the present call may still look for savings. */
  get hasTime(): boolean {
    return this.budget.savings.isLeft;
  }

  beginCall(): void {
    this.budget = new CallBudget(this.settings.effort);
  }

  /** Takes note of trees that the call must look at, which leaves it less time for savings. */
  chargeTrees(trees: number): void {
    this.budget.savings.spent += STEPS_PER_TREE * trees;
  }

  plan(tree: GroupTree, job: Job): void {
    if (tree.followScope(job.centres)) job.raise(Cause.NETWORK);
    const planning = new Planning(tree, job, this);
    tree.updateGoal(1, job.cause > Cause.LEAVES && this.hasTime && tree.leaves?.isOutdated);
    if (tree.scope.root < 0) {
      tree.owedSteps = 0;
      tree.isOwedBuild = false;
      return;
    }
    setMovePrice(tree);
    const rebuilds = this.settings.strategy === 'rebuild' && !tree.isForHomes;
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

function setMovePrice({ live, isForHomes }: GroupTree): void {
  const { goal } = live;
  const isByCost = goal.minimize === 'cost';
  const price = isForHomes ? MOVE_PRICE.home : isByCost ? MOVE_PRICE.cost : MOVE_PRICE.minMax;
  const measure = isByCost ? live.cost : live.height[goal.root];
  goal.movePrice = (price * measure) / Math.max(1, goal.members.length);
}
