import { Budget } from '../../trees/budget.js';

/** The steps of search that one call may spend over all trees, at an effort of 1. */
const STEPS = { savings: 200_000, newFaults: 4_000_000, oldFaults: 400_000 } as const;

/**
 * Rations the search in one call, so that none stalls a game loop. Attaching what is loose is never put off, but it
 * counts against the savings. What is put off stays owed to its tree.
 */
export class CallBudget {
  readonly savings: Budget;
  /** For the trees in which somebody is left out or late: those for which no build has failed yet, and the others. */
  readonly newFaults: Budget;
  readonly oldFaults: Budget;

  constructor(effort: number) {
    const scale = Math.max(1, effort);
    this.savings = new Budget(scale * STEPS.savings);
    this.newFaults = new Budget(scale * STEPS.newFaults);
    this.oldFaults = new Budget(scale * STEPS.oldFaults);
  }
}
