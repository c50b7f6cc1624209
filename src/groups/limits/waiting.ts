import type { GroupTree } from '../forest/group-tree.js';
import type { CallBudget } from '../planning/call-budget.js';
import { stepsFor } from './adjusting.js';
import { type Relief, STEPS_PER_RELIEF } from './relief.js';
import type { Usage } from './usage.js';

/** After room could not be made for a tree, it waits for twice as many calls each time, up to this many. */
const MOST_CALLS_BETWEEN_TRIES = 64;
/** The steps for making room for a tree, once that has failed. */
const STEPS_PER_RETRY = 400_000;
/** Once a call's budget is spent, it goes on making room for members that are left out until this many tries have failed. */
const FAILURES_PAST_BUDGET = 2;
/** The most waiting trees that one call looks at. */
const WAITING_PER_CALL = 100;
/** In one call: the most trees that are looked at for servers which have room again, and that are then planned. */
const RETURNS = { looks: 32, plans: 2, stepsPerMember: 2000 } as const;

interface Wait {
  failures: number;
  callsUntilTry: number;
}

/** The trees that lack room under `capacity` or `maxConnections`, from call to call. */
export class WaitingTrees {
  /** The trees that wait for room, in the order in which they are served. */
  readonly #waiting = new Set<GroupTree>();
  /** How long each tree waits, once room could not be made for it. */
  readonly #waits = new WeakMap<GroupTree, Wait>();
  /** The first tries in a row that have failed. Each halves the steps of the next, since the fleet is likely full. */
  #failedFirstTries = 0;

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
    if (tree.needsRoom) this.#waiting.add(tree);
    else if (this.#waiting.delete(tree)) this.#waits.delete(tree);
  }

  /** Plans again a few of the trees that had to do without a server which now has room. */
  bringBack(relief: Relief): void {
    const due = takeTurns(this.#crowdedOut, RETURNS.looks)
      .filter((tree) => this.#usage.hasRegainedRoom(tree))
      .slice(0, RETURNS.plans);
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
    const trees = [...new Set([...planned, ...takeTurns(this.#waiting, WAITING_PER_CALL)])];
    const attachLoose = (): void => {
      for (const tree of trees) if (tree.needsRoom && !tree.isWhole) relief.attachLoose(tree);
    };
    attachLoose();
    const { steps: before } = relief;
    let failures = 0;
    for (const tree of trees.filter(({ needsRoom }) => needsRoom)) {
      const wait = this.#waits.get(tree);
      const budget = wait ? oldFaults : newFaults;
      const isDue = !wait || wait.callsUntilTry-- <= 0 || (planned.has(tree) && !tree.isWhole);
      const isUrgent =
        !wait && planned.has(tree) && !tree.isWhole && failures < FAILURES_PAST_BUDGET;
      if (!isDue || !(budget.isLeft || isUrgent)) continue;
      const { steps } = relief;
      const firstSteps = STEPS_PER_RELIEF / 2 ** this.#failedFirstTries;
      relief.makeRoom(tree, wait ? STEPS_PER_RETRY : Math.max(STEPS_PER_RETRY, firstSteps));
      budget.spent += relief.steps - steps;
      // A try that ends early has failed for other reasons than a full fleet.
      if (!tree.needsRoom) this.#failedFirstTries = 0;
      else if (!wait && relief.steps - steps >= STEPS_PER_RETRY) this.#failedFirstTries++;
      if (!tree.needsRoom) continue;
      if (!budget.isLeft && !tree.isWhole) failures++;
      const tries = (wait?.failures ?? 0) + 1;
      this.#waits.set(tree, {
        failures: tries,
        callsUntilTry: Math.min(MOST_CALLS_BETWEEN_TRIES, 2 ** tries - 2),
      });
    }
    // The trees that have given way may have opened connections that others can use.
    if (relief.steps > before) attachLoose();
  }
}

/** The first few of a set, which then go to its end. */
function takeTurns(trees: Set<GroupTree>, count: number): GroupTree[] {
  const taken: GroupTree[] = [];
  for (const tree of trees) if (taken.push(tree) === count) break;
  for (const tree of taken) trees.delete(tree);
  for (const tree of taken) trees.add(tree);
  return taken;
}
