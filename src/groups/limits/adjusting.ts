import type { Score } from '../../trees/live/ranking.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { Planner } from '../planning/planner.js';
import { squeezeIn } from '../planning/squeeze.js';
import type { Terms } from './share.js';

/** Changes a planned tree by some work, within some terms, and returns how it ranked before and ranks now. */
export type Adjust = Planner['adjust'];

/** The steps of search for a tree that is refitted: to bring its members in time, and then to save, for each member. */
const STEPS = { onTime: 10_000, savingsPerMember: 300 } as const;
/** A larger tree gets no more search than one of this size, when it is planned for the sake of others. */
const MOST_MEMBERS = 20;

export function stepsFor(tree: GroupTree, perMember: number): number {
  return perMember * Math.min(MOST_MEMBERS, tree.live.goal.members.length);
}

/** Brings a tree within some terms, with as few members left out or late as a short search finds. */
export function refit(
  adjust: Adjust,
  tree: GroupTree,
  terms: Terms,
): { before: Score; after: Score } {
  return adjust(tree, terms, (repair) => {
    const { length } = tree.live.journal;
    repair.attachLoose();
    if (repair.score().detached > 0) repair.reassignLeaves();
    if (repair.score().detached > 0 && (terms.closing || terms.stuck)) squeezeIn(tree, repair);
    if (repair.score().late > 0) repair.hurry(STEPS.onTime);
    // Savings are no reason to pass a limit.
    if (tree.live.journal.length > length && !terms.extraCopies)
      repair.improve([], stepsFor(tree, STEPS.savingsPerMember));
  });
}
