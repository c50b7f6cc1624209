import { flags, floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { lenient } from '../../network/kernels/tolerance.js';
import type { Objective } from '../problem/options.js';
import type { Problem } from '../problem/problem.js';

/** What a bounded search aims for, by node. */
export interface Goal {
  readonly graph: Graph;
  readonly root: number;
  readonly members: Int32Array;
  readonly isTerminal: Uint8Array;
  /** The most neighbours; below 2, a node cannot forward. */
  readonly capacity: Float64Array;
  /** The delay past which a member is late, never below its fastest route; infinite for a relay. */
  readonly deadline: Float64Array;
  /** The delay of each member's fastest route. */
  readonly fastest: Float64Array;
  /** Set for a member whose fastest route misses the bound: it is late in every tree. */
  readonly isHopeless: Uint8Array;
  /** The edges from the root past which a member is late, never below the fewest it needs; undefined without a limit. */
  readonly hopLimit: Float64Array | undefined;
  /** The lateness that one edge too many counts for. */
  readonly latenessPerHop: number;
  /** What each node adds to the delay of its arcs out; undefined if none adds any. */
  readonly hopDelay: Float64Array | undefined;
  readonly minimize: Objective;
  /** The parents that nodes had before a repair; −1 for the root and for a node that was not there. */
  readonly anchor: Int32Array;
  /** What giving one of them another parent adds to the objective. */
  readonly movePrice: number;
}

export function goalOf(
  problem: Problem,
  anchor: Int32Array = ints(problem.graph.size).fill(-1),
  movePrice = 0,
): Goal {
  const { graph, root, members, isTerminal, minimize } = problem;
  const fastest = problem.fastest.delay;
  const capacity = floats(graph.size);
  for (let v = 0; v < graph.size; v++) capacity[v] = problem.capacity(v);
  const deadline = floats(graph.size).fill(Infinity);
  const isHopeless = flags(graph.size);
  for (const v of members) {
    isHopeless[v] = +(fastest[v] > lenient(problem.maxDelayOf(v)));
    deadline[v] = lenient(isHopeless[v] ? fastest[v] : problem.maxDelayOf(v));
  }
  let hopLimit: Float64Array | undefined;
  let latenessPerHop = 0;
  if (problem.maxHops < Infinity) {
    hopLimit = floats(graph.size).fill(Infinity);
    for (const v of members) hopLimit[v] = Math.max(problem.maxHopsOf(v), problem.fewestHops[v]);
    const farthest = members.reduce((most, v) => Math.max(most, fastest[v]), 0);
    latenessPerHop = farthest / (4 * problem.maxHops) || 1;
  }
  return {
    graph,
    root,
    members,
    isTerminal,
    capacity,
    deadline,
    fastest,
    isHopeless,
    hopLimit,
    latenessPerHop,
    hopDelay: problem.charges?.hopDelay,
    minimize,
    anchor,
    movePrice,
  };
}

/** How good a tree is. Earlier fields count before later ones, and less is better. */
export interface Score {
  /** Neighbours beyond the nodes' capacities. */
  readonly overload: number;
  /** The members' missed bounds on delay and hops, but for those that no tree can meet. */
  readonly late: number;
  /** The sum of the members' delays past their deadlines, and of what their extra hops count for. */
  readonly lateness: number;
  readonly objective: number;
  readonly cost: number;
  /** The worst from the root. */
  readonly delay: number;
}

export function isBetter(a: Score, b: Score): boolean {
  const order =
    a.overload - b.overload ||
    a.late - b.late ||
    compare(a.lateness, b.lateness) ||
    compare(a.objective, b.objective) ||
    compare(a.cost, b.cost) ||
    compare(a.delay, b.delay);
  return order < 0;
}

export function isEqualButForDelay(a: Score, b: Score): boolean {
  const alike = { ...b, delay: a.delay };
  return !isBetter(a, alike) && !isBetter(alike, a);
}

function compare(a: number, b: number): number {
  return lenient(a) < b ? -1 : lenient(b) < a ? 1 : 0;
}
