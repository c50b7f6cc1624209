import type { LocalSearch } from '../../trees/live/local-search.js';
import { Repair } from '../../trees/live/repair.js';
import type { Parents } from '../../trees/problem/problem.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { Builder } from './builder.js';
import type { CallBudget } from './call-budget.js';
import type { Job } from './job.js';

/** When not all members fit, this many of those left out are each tried in a build of their own, at this effort, which counts for these steps. */
const SECOND_CHANCES = { members: 3, effort: 0.2, steps: 400_000 } as const;

/** What a planner lends to each planning. */
export interface Tools {
  readonly search: LocalSearch;
  readonly builder: Builder;
  readonly budget: CallBudget;
}

/** The planning of one tree, with the steps that both strategies take. */
export class Planning {
  readonly tree: GroupTree;
  readonly job: Job;
  readonly tools: Tools;
  readonly repair: Repair;
  /** The tree's count of steps when they were last charged. */
  #chargedSteps: number;

  constructor(tree: GroupTree, job: Job, tools: Tools) {
    this.tree = tree;
    this.job = job;
    this.tools = tools;
    this.repair = new Repair(tree.live, tools.search);
    this.#chargedSteps = tree.live.steps;
  }

  /** Charges the steps taken since the last charge to a budget. */
  charge(budget = this.tools.budget.savings): void {
    budget.spent += this.tree.live.steps - this.#chargedSteps;
    this.#chargedSteps = this.tree.live.steps;
  }

  /** Takes another tree, cut down to the degree limits, if it ranks better. */
  consider(parents: Parents | undefined): void {
    if (!parents) return;
    this.repair.attempt(() => {
      this.tree.live.load(parents);
      this.repair.attachLoose();
    });
  }

  /** Some members have found no room in the tree as it stands, but another shape may have room for one more. */
  makeRoom(hasAutoFailed: boolean): void {
    const { tree } = this;
    const { depth, goal } = tree.live;
    const leftOut = (): number[] =>
      goal.members.filter((v) => depth[v] === Infinity && goal.fastest[v] < Infinity);
    const candidates = leftOut();
    if (candidates.length === 1 && hasAutoFailed) return;
    const { members, effort } = SECOND_CHANCES;
    for (const member of candidates.slice(0, members)) {
      this.tools.budget.newFaults.spent += SECOND_CHANCES.steps;
      const without = leftOut().filter((v) => v !== member);
      this.consider(this.tools.builder.build(tree, { algorithm: 'auto', effort, without }));
    }
  }
}
