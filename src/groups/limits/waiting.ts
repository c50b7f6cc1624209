import type { GroupTree } from '../forest/group-tree.js';
import type { CallBudget } from '../planning/call-budget.js';
import type { Relief } from './relief.js';

/** After room could not be made for a tree, it waits for twice as many calls each time, up to this many. */
const MOST_CALLS_BETWEEN_TRIES = 64;
/** The steps for making room for a tree, once that has failed. */
const STEPS_PER_RETRY = 400_000;
/** Once a call's budget is spent, it goes on making room for members that are left out until this many tries have failed. */
const FAILURES_PAST_BUDGET = 2;

interface Wait {
  failures: number;
  callsUntilTry: number;
}

/** The trees that lack room under `capacity` or `maxConnections`, from call to call. */
export class WaitingTrees {
  /** The longest waiting come first. */
  readonly #waits = new Map<GroupTree, Wait>();

  /** Takes note of how a call has left a tree. */
  commit(tree: GroupTree): void {
    if (!tree.needsRoom) this.#waits.delete(tree);
    else if (!this.#waits.has(tree)) this.#waits.set(tree, { failures: 0, callsUntilTry: 0 });
  }

  /** Gives the waiting trees what has been freed, and makes room for them and for those that a call has `planned`. */
  serve(
    planned: ReadonlySet<GroupTree>,
    relief: Relief,
    { newFaults, oldFaults }: CallBudget,
  ): void {
    for (const tree of this.#waits.keys()) if (!tree.isWhole) relief.attachLoose(tree);
    let failures = 0;
    for (const tree of new Set([...planned, ...this.#waits.keys()])) {
      if (!tree.needsRoom) continue;
      const wait = this.#waits.get(tree);
      const isRetry = wait !== undefined && wait.failures > 0;
      const budget = isRetry ? oldFaults : newFaults;
      const isDue = !wait || wait.callsUntilTry-- <= 0 || (planned.has(tree) && !tree.isWhole);
      const isUrgent = !isRetry && !tree.isWhole && failures < FAILURES_PAST_BUDGET;
      if (!isDue || !(budget.isLeft || isUrgent)) continue;
      const { steps } = relief;
      relief.makeRoom(tree, isRetry ? STEPS_PER_RETRY : undefined);
      budget.spent += relief.steps - steps;
      if (!tree.needsRoom) continue;
      if (!budget.isLeft && !tree.isWhole) failures++;
      if (wait) wait.callsUntilTry = Math.min(MOST_CALLS_BETWEEN_TRIES, 2 ** ++wait.failures);
    }
  }
}
