import type { GroupTree } from '../forest/group-tree.js';
import type { CallBudget } from '../planning/call-budget.js';
import { stepsFor } from './adjusting.js';
import type { Relief } from './relief.js';
import type { Usage } from './usage.js';

/** After room could not be made for a tree, it waits for twice as many calls each time, up to this many. */
const MOST_CALLS_BETWEEN_TRIES = 64;
/** The steps for making room for a tree, once that has failed. */
const STEPS_PER_RETRY = 400_000;
/** Once a call's budget is spent, it goes on making room for members that are left out until this many tries have failed. */
const FAILURES_PAST_BUDGET = 2;
/** In one call: the most trees that are looked at for servers which have room again, and that are then planned. */
const RETURNS = { looks: 32, plans: 2, stepsPerMember: 2000 } as const;

interface Wait {
  failures: number;
  callsUntilTry: number;
}

/** The trees that lack room under `capacity` or `maxConnections`, from call to call. */
export class WaitingTrees {
  /** The longest waiting come first. */
  readonly #waits = new Map<GroupTree, Wait>();

  /** The trees that were planned while some server was full. They are looked at in turn. */
  readonly #crowdedOut = new Set<GroupTree>();
  readonly #usage: Usage;

  constructor(usage: Usage) {
    this.#usage = usage;
  }

  /** Takes note of how a call has left a tree. */
  commit(tree: GroupTree): void {
    const isRepaired = tree.context.settings.strategy === 'repair';
    if (isRepaired && this.#usage.isCrowdedOut(tree)) this.#crowdedOut.add(tree);
    else this.#crowdedOut.delete(tree);
    if (!tree.needsRoom) this.#waits.delete(tree);
    else if (!this.#waits.has(tree)) this.#waits.set(tree, { failures: 0, callsUntilTry: 0 });
  }

  /** Plans again a few of the trees that had to do without a server which now has room. */
  bringBack(relief: Relief): void {
    const due: GroupTree[] = [];
    let looks = Math.min(RETURNS.looks, this.#crowdedOut.size);
    for (const tree of this.#crowdedOut) {
      if (looks-- === 0 || due.length === RETURNS.plans) break;
      this.#crowdedOut.delete(tree);
      this.#crowdedOut.add(tree);
      if (this.#usage.hasRegainedRoom(tree)) due.push(tree);
    }
    for (const tree of due) {
      const steps = stepsFor(tree, RETURNS.stepsPerMember);
      if (tree.scope.root >= 0) relief.adjust(tree, {}, (repair) => repair.improve([], steps));
    }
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
