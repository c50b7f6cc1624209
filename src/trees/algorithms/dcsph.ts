import { openFrontier } from '../../network/kernels/frontier.js';
import type { Parents, Problem } from '../problem/problem.js';
import { PartialTree } from './partial-tree.js';

/**
 * Delay-constrained SPH: a path qualifies only if the tree's delay where it attaches, plus its own,
 * is within the bound. When none does, a member that is left gets its fastest route, and SPH goes on
 * from there. It meets the bound whenever SPT does.
 */
export function dcsph(problem: Problem): Parents {
  const frontier = openFrontier(
    problem.graph,
    problem.graph.cost,
    problem.members,
    problem.maxDelay,
  );
  const tree = new PartialTree(problem, frontier);
  for (const member of problem.members) {
    for (let path = frontier.nextPath(); path; path = frontier.nextPath()) tree.addPath(path);
    tree.ensureOnTime(member);
  }
  return tree.parents;
}
