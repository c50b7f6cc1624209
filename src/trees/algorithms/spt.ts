import { fastestRoutes } from '../problem/errors.js';
import type { Parents, Problem } from '../problem/problem.js';

/**
 * Shortest path tree (Dijkstra). Every member gets its fastest route, whatever that costs.
 * One search.
 */
export function spt(problem: Problem): Parents {
  return fastestRoutes(problem).previous;
}
