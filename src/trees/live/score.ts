import type { LiveTree } from './live-tree.js';
import type { Score } from './ranking.js';

/** How a tree ranks. It must have no loose pieces but single members, of which `detached` count against it. */
export function scoreOf(tree: LiveTree, detached = 0): Score {
  const { goal, depth, level, cost } = tree;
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
  const measure = minimize === 'cost' ? cost : minimize === 'delay' ? delay : diameterOf(tree);
  const objective = measure + goal.movePrice * tree.moved;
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

/** The diameter passes through a node on the longest way down, since one of its ends is a deepest leaf. */
function diameterOf(tree: LiveTree): number {
  const { goal, height, edgeDelay, firstChild, nextSibling } = tree;
  let diameter = 0;
  for (let u = goal.root; u >= 0; ) {
    let deepest = -1;
    let second = 0;
    for (let v = firstChild[u]; v >= 0; v = nextSibling[v]) {
      const reach = height[v] + edgeDelay[v];
      if (deepest < 0 && reach >= height[u]) deepest = v;
      else second = Math.max(second, reach);
      tree.steps++;
    }
    if (deepest >= 0) second = Math.max(second, goal.leafDelay[u]);
    // The ways down on both sides include the node's hop delay, which a path through it takes once.
    diameter = Math.max(diameter, height[u] + second - (goal.hopDelay?.[u] ?? 0));
    u = deepest;
  }
  return diameter;
}
