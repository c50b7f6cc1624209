// What to tell a caller whose degree limits allow no tree.
import { ArborcastError } from '../../errors.js';
import { goalOf } from '../live/goal.js';
import type { Problem } from '../problem/problem.js';
import { backboneTree, byHops } from './backbone.js';

/** Whether counting alone shows that the nodes cannot have enough neighbours for a tree. */
export function lacksRoom(problem: Problem): boolean {
  return lackingPlaces(problem) > 0;
}

/** The members for which the degree limits leave no place, by counting alone. */
function lackingPlaces(problem: Problem): number {
  const { graph, root, members, isTerminal } = problem;
  const { forwarders, start, to, delay } = graph;
  const leaves = members.filter((v) => v >= forwarders).length;
  // Every node but the root spends one neighbour on its parent, and each relay takes up a place itself.
  let [places, placesForLeaves] = [0, 0];
  for (let u = 0; u < forwarders; u++) {
    const most = problem.capacity(u);
    let [links, linksToLeaves] = [0, 0];
    // From the end, where the leaves are.
    for (let arc = start[u + 1] - 1; arc >= start[u] && links < most; arc--) {
      if (delay[arc] === Infinity) continue;
      links++;
      if (to[arc] >= forwarders) linksToLeaves++;
    }
    // The link from a parent need not be among those that lead out.
    const neighbours = graph.isDirected && u !== root ? Math.min(most, links + 1) : links;
    const children = Math.max(0, neighbours - Number(u !== root));
    places += isTerminal[u] ? children : Math.max(0, children - 1);
    placesForLeaves += Math.min(children, linksToLeaves);
  }
  return Math.max(0, members.length - places, leaves - placesForLeaves);
}

/** If `error` says that no tree was found within the degree limits: one that also says whether any exists, and what limit would do. */
export function withLeastDegree(error: unknown, problem: Problem, isAuto: boolean): unknown {
  if (!(error instanceof ArborcastError) || error.code !== 'DEGREE_INFEASIBLE') return error;
  const lack = lackingPlaces(problem);
  const cause =
    lack > 0
      ? `No tree can keep within the degree limits. Raise \`maxDegree\`, or let more nodes forward: there is no room for ${lack} of the members.`
      : error.message;
  const enough = sufficientDegree(problem);
  const advice = enough?.isLeast
    ? `The least limit that would do is ${enough.limit}.`
    : `A limit of ${enough?.limit} would do.`;
  return new ArborcastError(
    error.code,
    enough
      ? `${cause} ${advice}${isAuto ? '' : ' It may take the algorithm auto to find that tree.'}`
      : cause,
  );
}

/** A limit for all nodes within which there is a tree, if the problem has one limit for all. */
export function sufficientDegree(
  problem: Problem,
): { limit: number; isLeast: boolean } | undefined {
  const { maxDegree, graph } = problem;
  if (typeof maxDegree !== 'number' || maxDegree === Infinity) return undefined;
  const limitedTo = (limit: number): Problem => problem.withOnlyDegrees(limit);
  const fits = (limit: number): boolean => {
    if (lacksRoom(limitedTo(limit))) return false;
    const goal = goalOf(limitedTo(limit));
    return backboneTree(graph, goal, problem.root, byHops(goal)) !== undefined;
  };
  // Bisection, between a limit for which this finds no tree and one that limits nothing.
  let [tooLow, enough] = [maxDegree - 1, graph.size];
  while (enough - tooLow > 1) {
    const limit = Math.min(2 * tooLow + 1, (tooLow + enough) >> 1);
    if (fits(limit)) enough = limit;
    else tooLow = limit;
  }
  return { limit: enough, isLeast: enough === 1 || lacksRoom(limitedTo(enough - 1)) };
}
