import { range } from '../../network/graph/arrays.js';
import { spanningTree } from '../../network/kernels/spanning.js';
import type { Parents, Problem } from '../problem/problem.js';

/**
 * Minimum spanning tree (Prim): the cheapest tree over the root and the members alone. Where their
 * own links do not connect them it spans the relays too, and is then pruned.
 */
export function mst(problem: Problem): Parents {
  const { graph, root, terminals } = problem.undirected;
  const parents = spanningTree(graph, terminals);
  if (problem.reachesAll(parents)) return parents;

  const everyNode = range(graph.size);
  everyNode[root] = 0;
  everyNode[0] = root;
  return spanningTree(graph, everyNode);
}
