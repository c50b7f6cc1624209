import { openFrontier } from '../../network/kernels/frontier.js';
import type { Parents, Problem } from '../problem/problem.js';
import { PartialTree } from './partial-tree.js';

/**
 * Shortest path heuristic (Takahashi and Matsuyama): from the root, attach the member nearest to the
 * tree by its cheapest path, until none is left. Without leaves it costs at most twice the optimum.
 * One search per member at worst, and a few in all as a rule.
 */
export function sph(problem: Problem): Parents {
  const frontier = openFrontier(problem.graph, problem.graph.cost, problem.members);
  const tree = new PartialTree(problem, frontier);
  for (let path = frontier.nextPath(); path; path = frontier.nextPath()) tree.addPath(path);
  return tree.parents;
}
