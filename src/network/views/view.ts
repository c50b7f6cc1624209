import { firstAtLeast, grownLength } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';

/** The links among some nodes, numbered from 0, as a local search reads them. Weights include hop delays and rent. */
export interface View {
  /** Every node's number is below this. */
  readonly size: number;
  /** The weights of the arc that was last read. */
  readonly delay: number;
  readonly cost: number;
  /** Looks up an arc, and says whether it exists. */
  read(from: number, to: number): boolean;
  /** The arcs into a node from those that may forward. The next such call, on any view, overwrites them. */
  arcsInto(node: number): ArcList;
}

/** The arcs into or out of one node, in no order. */
export class ArcList {
  count = 0;
  /** By arc: the node at its other end, and its weights. */
  nodes = new Int32Array(0);
  delay = new Float64Array(0);
  cost = new Float64Array(0);

  /** Empties the list, and makes room for `length` arcs. */
  reset(length: number): this {
    this.count = 0;
    if (length <= this.nodes.length) return this;
    this.nodes = new Int32Array(grownLength(this.nodes.length, length));
    this.delay = new Float64Array(this.nodes.length);
    this.cost = new Float64Array(this.nodes.length);
    return this;
  }
}

/** The one list that all views write to. */
export const ARCS = new ArcList();

/** The view of a graph that does not change. */
export class GraphView implements View {
  readonly size: number;
  delay = Infinity;
  cost = Infinity;
  readonly #graph: Graph;

  constructor(graph: Graph) {
    this.size = graph.size;
    this.#graph = graph;
  }

  read(from: number, to: number): boolean {
    const graph = this.#graph;
    const arc = graph.arc(from, to);
    if (arc < 0) return false;
    this.delay = graph.delay[arc];
    this.cost = graph.cost[arc];
    return true;
  }

  arcsInto(node: number): ArcList {
    const { start, to, forwarders, delay, cost } = this.#graph.reversed;
    const end = firstAtLeast(to, forwarders, start[node], start[node + 1]);
    const { nodes, delay: delays, cost: costs } = ARCS.reset(end - start[node]);
    let count = 0;
    for (let arc = start[node]; arc < end; arc++) {
      if (delay[arc] === Infinity) continue;
      nodes[count] = to[arc];
      delays[count] = delay[arc];
      costs[count++] = cost[arc];
    }
    ARCS.count = count;
    return ARCS;
  }
}
