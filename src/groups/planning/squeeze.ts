import type { Repair } from '../../trees/live/repair.js';
import type { GroupTree } from '../forest/group-tree.js';

/** The steps of search for each member that is squeezed in. */
const STEPS = 20_000;

/** Reshapes a tree so that the members that are left out fit, for as long as that succeeds. */
export function squeezeIn({ live }: GroupTree, repair: Repair): void {
  const { members, fastest, maxDegree } = live.goal;
  const isLeftOut = (v: number): boolean =>
    live.depth[v] === Infinity && fastest[v] < Infinity && maxDegree[v] > 0;
  for (const member of members) if (isLeftOut(member) && !repair.squeezeIn(member, STEPS)) return;
}
