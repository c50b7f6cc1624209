import { pathBack, Search } from '../../network/kernels/search.js';
import type { Parents, Problem } from '../problem/problem.js';
import { PartialTree } from './partial-tree.js';

/**
 * Delay-constrained shortest paths: each member's cheapest route among the steps that stay within
 * the delay bound, and the fastest route for those left out. It meets the bound whenever SPT does.
 * Two searches, or one where cost is delay.
 */
export function dcsp(problem: Problem): Parents {
  const { graph, root, members, maxDelay } = problem;
  const { previous } =
    graph.cost === graph.delay
      ? problem.paths.fastest
      : new Search(graph, graph.cost, maxDelay).addSource(root).finish(members);
  const tree = new PartialTree(problem);
  for (const member of members) {
    if (previous[member] >= 0) tree.addPath(pathBack(previous, member, tree.parents).reverse());
  }
  for (const member of members) tree.ensureOnTime(member);
  return tree.parents;
}
