import type { LiveTree } from './live-tree.js';
import type { Pairs } from './pairs.js';
import type { Score } from './ranking.js';
import type { WorstPaths } from './worst-paths.js';

/** How a tree ranks. It must have no loose pieces but single members, of which `detached` count against it. */
export function scoreOf(tree: LiveTree, detached = 0): Score {
  const { goal, depth, level, cost, pairs } = tree;
  if (pairs?.lateness) return scoreForSenders(tree, pairs, detached);
  const { root, members, deadline, isHopeless, hopLimit, minimize } = goal;
  let late = 0;
  let lateness = 0;
  if (tree.due[root] < 0) {
    for (let i = 0; i < members.length; i++) {
      const excess = depth[members[i]] - deadline[members[i]];
      if (!(excess > 0 && excess < Infinity)) continue;
      late += 1 - isHopeless[members[i]];
      lateness += excess;
    }
    tree.steps += members.length;
  }
  if (goal.limitsHops && tree.dueLevel[root] < 0) {
    for (let i = 0; i < members.length; i++) {
      const excess = level[members[i]] - hopLimit[members[i]];
      if (excess <= 0 || depth[members[i]] === Infinity) continue;
      late++;
      lateness += excess * goal.latenessPerHop;
    }
    tree.steps += members.length;
  }
  const delay = tree.height[root];
  const measure =
    minimize === 'cost' ? cost : pairs ? Math.max(0, pairs.span.worstBelow(root)) : delay;
  const objective = measure + surchargeOf(tree);
  return { overload: tree.overload, detached, late, lateness, objective, cost, delay };
}

/** How a tree ranks that may lack some members. One without any route does not count as detached, since no tree could have it. */
export function scoreWithDetached(tree: LiveTree): Score {
  const { depth, goal } = tree;
  const { members, fastest } = goal;
  let detached = 0;
  for (let i = 0; i < members.length; i++)
    if (depth[members[i]] === Infinity && fastest[members[i]] < Infinity) detached++;
  return scoreOf(tree, detached);
}

function scoreForSenders(tree: LiveTree, pairs: Pairs, detached: number): Score {
  const { goal, overload } = tree;
  const byDelay = excessOf(tree, pairs.lateness);
  const byHops = excessOf(tree, pairs.extraHops);
  const late = (goal.isDelayAim ? 0 : byDelay.count) + byHops.count;
  const lateness = byDelay.sum + byHops.sum * goal.latenessPerHop;
  const cost = tree.cost + pairs.extraCost;
  const delay = Math.max(0, pairs.span.worstBelow(goal.root));
  const objective = (goal.minimize === 'cost' ? cost : delay) + surchargeOf(tree);
  return { overload, detached, late, lateness, objective, cost, delay };
}

/** What a tree's objective has beside the measure that it minimises. */
export function surchargeOf({ goal, moved, toll, totalDelay }: LiveTree): number {
  return (
    goal.movePrice * moved + (goal.delayShare > 0 ? goal.delayShare * (totalDelay + toll) : toll)
  );
}

const NO_EXCESS = { count: 0, sum: 0 };

/** The members at which a path ends that is longer than 0, and the sum of the longest to each. */
function excessOf(tree: LiveTree, paths: WorstPaths | undefined): typeof NO_EXCESS {
  const { root, members } = tree.goal;
  if (!paths || paths.worstBelow(root) <= 0) return NO_EXCESS;
  let count = 0;
  let sum = 0;
  for (let i = -1; i < members.length; i++) {
    const member = i < 0 ? root : members[i];
    const excess = tree.depth[member] < Infinity ? paths.worstTo(member) : 0;
    if (excess <= 0) continue;
    count++;
    sum += excess;
  }
  tree.steps += members.length;
  return { count, sum };
}
