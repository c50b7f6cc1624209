import { spanDistanceGraph } from '../../network/kernels/closure.js';
import type { Parents, Problem } from '../problem/problem.js';
import { respan } from '../result/finish.js';

/**
 * Distance network heuristic (Kou, Markowsky and Berman): span the terminals' distance graph, expand
 * each edge to its path, and span the nodes on those paths again. Without leaves it costs at most
 * twice the optimum. One search.
 */
export function dnh(problem: Problem): Parents {
  const { undirected } = problem;
  return respan(undirected, spanDistanceGraph(undirected.graph, undirected.terminals));
}
