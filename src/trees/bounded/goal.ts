import { flags, floats, ints } from '../../network/arrays.js';
import type { Graph } from '../../network/graph.js';
import { lenient } from '../../network/tolerance.js';
import type { Objective } from '../options.js';
import type { Problem } from '../problem.js';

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
  return {
    graph,
    root,
    members,
    isTerminal,
    capacity,
    deadline,
    fastest,
    isHopeless,
    minimize,
    anchor,
    movePrice,
  };
}

/** How good a tree is. Earlier fields count before later ones, and less is better. */
export interface Score {
  /** Neighbours beyond the nodes' capacities. */
  readonly overload: number;
  /** Late members, the hopeless aside. */
  readonly late: number;
  /** The sum of the members' delays past their deadlines. */
  readonly lateness: number;
  readonly objective: number;
  readonly cost: number;
}

export function isBetter(a: Score, b: Score): boolean {
  const order =
    a.overload - b.overload ||
    a.late - b.late ||
    compare(a.lateness, b.lateness) ||
    compare(a.objective, b.objective) ||
    compare(a.cost, b.cost);
  return order < 0;
}

function compare(a: number, b: number): number {
  return lenient(a) < b ? -1 : lenient(b) < a ? 1 : 0;
}
