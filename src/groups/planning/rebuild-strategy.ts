// The strategy `rebuild`: take the algorithm's own tree, whatever bounds it misses.
import { countFaults } from '../../trees/live/ranking.js';
import { Cause } from './job.js';
import type { Planning } from './planning.js';

/** Only if the algorithm finds no tree within the degree limits is the old one repaired. */
export function rebuildTree(planning: Planning): void {
  const { tree, job, repair, tools } = planning;
  const { live } = tree;
  const { algorithm } = tree.context.settings;
  const key = sharingKey(planning);
  if (key !== undefined && takeShared(planning, key)) return;

  tree.updateGoal(1, true);
  const parents = tools.builder.build(tree, { algorithm, effort: 1, isReduced: true });
  if (!parents) {
    repair.attachLoose();
    planning.consider(job.fallback?.());
    planning.makeRoom(algorithm === 'auto');
  } else if (algorithm === 'auto' && job.cause < Cause.MEMBERS) {
    // Two searches on nearly the same links can end in quite different trees that are equally good.
    repair.attachLoose();
    planning.consider(parents);
  } else live.load(parents);
  if (parents && key !== undefined) tools.builder.shared.set(key, parents.slice());
  tree.builtFaults = countFaults(repair.score());
}

/** Tiles that have only homed leaves, at the same homes, can share a build. Undefined for any other tree. */
function sharingKey({ tree, job }: Planning): string | undefined {
  const hasOnlyHomes = tree.scope.isShared && tree.memberCount === 0 && !tree.sharedDegreeAt;
  const isSharable =
    hasOnlyHomes && job.cause === Cause.MEMBERS && tree.context.settings.reducer === 'none';
  return isSharable ? tree.live.goal.members.join() : undefined;
}

/** Takes the tree that was built for another tile, if it holds this one's bounds too. */
function takeShared({ tree, repair, tools }: Planning, key: string): boolean {
  const { live } = tree;
  const parents = tools.builder.shared.get(key);
  if (!parents) return false;
  const mark = live.journal.length;
  live.load(parents);
  tree.builtFaults = countFaults(repair.score());
  if (tree.builtFaults > 0) live.journal.rollBack(mark);
  return tree.builtFaults === 0;
}
