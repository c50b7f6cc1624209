import { flagsAt, floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { NodeHeap } from './heap.js';
import { TIE } from './tolerance.js';

/** Of equally near targets, that with the most path before its last arc comes first: later ones can attach to that path. */
const DETOUR_BONUS = 1e-11;
/** A target must still wait for the nodes through which another may be just as near. */
const SHORT_OF_TIES = 1 - 1e-7;

/**
 * A frontier on a sparse graph without a delay bound: one run of Dijkstra's algorithm, to which each tree node is a
 * further source. It is `Search` cut down to that case, which SPH and every restart of `auto` spend their time in.
 */
export class SparseFrontier {
  readonly #graph: Graph;
  readonly #weights: Float64Array;
  readonly #distance: Float64Array;
  readonly #previous: Int32Array;
  readonly #isWanted: Uint8Array;
  readonly #open: NodeHeap;
  /** No way to a target ends in a lighter arc. So a target is settled this much ahead of the other nodes. */
  readonly #lastArc: number;
  #left: number;

  constructor(graph: Graph, weights: Float64Array, targets: Int32Array) {
    this.#graph = graph;
    this.#weights = weights;
    this.#distance = floats(graph.size).fill(Infinity);
    this.#previous = ints(graph.size);
    this.#isWanted = flagsAt(graph.size, targets);
    this.#open = new NodeHeap(graph.size);
    this.#left = targets.length;
    this.#lastArc = weights === graph.cost ? lightestArcInto(graph, targets) * SHORT_OF_TIES : 0;
  }

  add(node: number): void {
    this.#left -= this.#isWanted[node];
    this.#isWanted[node] = 0;
    if (node >= this.#graph.forwarders) return;
    this.#distance[node] = 0;
    this.#previous[node] = node;
    if (this.#left > 0) this.#relaxArcs(node, 0);
  }

  nextPath(): number[] | undefined {
    const open = this.#open;
    const previous = this.#previous;
    while (this.#left > 0 && open.size > 0) {
      const u = open.pop();
      if (this.#isWanted[u]) {
        this.#left--;
        this.#isWanted[u] = 0;
        const path = [u];
        for (let v = u; previous[v] !== v; path.push(v)) v = previous[v];
        return path.reverse();
      }
      // Each further hop weighs a trace more, so that fewer win a tie.
      if (previous[u] !== u && u < this.#graph.forwarders)
        this.#relaxArcs(u, this.#distance[u] * TIE);
    }
    return undefined;
  }

  #relaxArcs(u: number, base: number): void {
    const { start, to } = this.#graph;
    const weights = this.#weights;
    const distance = this.#distance;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      const offered = base + weights[arc];
      if (offered >= distance[v]) continue;
      distance[v] = offered;
      this.#previous[v] = u;
      this.#open.push(v, offered - DETOUR_BONUS * base - this.#isWanted[v] * this.#lastArc);
    }
  }
}

function lightestArcInto(graph: Graph, nodes: Int32Array): number {
  const { start, cost } = graph.hasSymmetricCosts ? graph : graph.reversed;
  let least = Number.MAX_VALUE;
  for (let i = 0; i < nodes.length; i++)
    for (let arc = start[nodes[i]]; arc < start[nodes[i] + 1]; arc++)
      if (cost[arc] < least) least = cost[arc];
  return least;
}
