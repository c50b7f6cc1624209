import type { Adjacency } from './adjacency.js';
import { floats, ints, lowerBound, range } from './arrays.js';

export const MAX_DENSE_NODES = 8192;

/** The arcs of node `u` are those from `start[u]` up to `start[u + 1]`, ascending by `to`. */
export interface Arcs {
  readonly start: Int32Array;
  readonly to: Int32Array;
  readonly delay: Float64Array;
  readonly cost: Float64Array;
}

/**
 * What algorithms work on: an unchanging copy of some nodes of a network, numbered from 0.
 *
 * The nodes below `forwarders` may forward. The rest are leaves, which have no links to each other.
 * A dense graph has an arc for every pair, at `u * size + v`, infinitely heavy where there is no
 * link; so code that walks arcs need not know which kind it has.
 */
export class Graph implements Arcs {
  readonly ids: readonly string[];
  readonly size: number;
  readonly forwarders: number;
  readonly dense: boolean;
  readonly start: Int32Array;
  readonly to: Int32Array;
  readonly delay: Float64Array;
  /** The very array `delay` when every link's cost is its delay. */
  readonly cost: Float64Array;
  /** Whether the graph outlives one build, so that it pays to keep paths found on it. */
  lasting = false;

  constructor(ids: readonly string[], forwarders: number, arcs: Arcs, dense = false) {
    this.ids = ids;
    this.size = ids.length;
    this.forwarders = forwarders;
    this.dense = dense;
    this.start = arcs.start;
    this.to = arcs.to;
    this.delay = arcs.delay;
    this.cost = areEqual(arcs.cost, arcs.delay) ? arcs.delay : arcs.cost;
  }

  /** Copies the links among `nodes`: the forwarders in ascending order, then the leaves likewise. */
  static copy(
    adjacency: Adjacency,
    nodes: readonly number[],
    ids: readonly string[],
    forwarders: number,
  ): Graph {
    const size = nodes.length;
    let mostArcs = 0;
    for (const u of nodes) mostArcs += Math.min(adjacency.count[u], size);
    const dense = mostArcs >= (size * size) / 3 && size <= MAX_DENSE_NODES;
    if (places.length < adjacency.count.length) places = new Int32Array(2 * adjacency.count.length);
    for (let u = 0; u < size; u++) places[nodes[u]] = u + 1;
    const arcs = dense
      ? denseArcs(adjacency, nodes, forwarders)
      : sparseArcs(adjacency, nodes, forwarders, mostArcs);
    for (const node of nodes) places[node] = 0;
    return new Graph(ids, forwarders, arcs, dense);
  }

  /** The arc of the link from `u` to `v`, or −1. */
  arc(u: number, v: number): number {
    if (this.dense) return this.delay[u * this.size + v] < Infinity ? u * this.size + v : -1;
    const end = this.start[u + 1];
    const arc = lowerBound(this.to, v, this.start[u], end);
    return arc < end && this.to[arc] === v ? arc : -1;
  }
}

function areEqual(a: Float64Array, b: Float64Array): boolean {
  if (a !== b) for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** During a copy, each node's place in the graph, counted from 1; otherwise all 0. */
let places = new Int32Array(0);

/** Lists in `found` the arcs from `node` to the graph's nodes in [from, until), and counts them. */
function findArcs(
  adjacency: Adjacency,
  nodes: readonly number[],
  node: number,
  from: number,
  until: number,
  found: Int32Array,
): number {
  const { to } = adjacency;
  const first = adjacency.start[node];
  const end = first + adjacency.count[node];
  let count = 0;
  // A relay may have far more links than the graph has nodes: then look up rather than scan.
  if (end - first > 6 * (until - from)) {
    for (let v = from; v < until; v++) {
      found[count] = adjacency.find(node, nodes[v]);
      if (found[count] >= 0) count++;
    }
    return count;
  }
  const placeOf = places;
  for (let arc = first; arc < end; arc++) {
    // Whether a node is in the graph cannot be predicted, so this does not branch on it.
    found[count] = arc;
    count += +((placeOf[to[arc]] - 1 - from) >>> 0 < until - from);
  }
  return count;
}

function denseArcs(adjacency: Adjacency, nodes: readonly number[], forwarders: number): Arcs {
  const size = nodes.length;
  const start = ints(size + 1);
  const to = ints(size * size);
  const delay = floats(size * size).fill(Infinity);
  const cost = adjacency.hasCosts ? floats(size * size).fill(Infinity) : delay;
  const found = ints(size + 1);
  const everyNode = range(size);
  for (let u = 0; u < size; u++) {
    start[u + 1] = (u + 1) * size;
    to.set(everyNode, u * size);
    const count = findArcs(
      adjacency,
      nodes,
      nodes[u],
      0,
      u < forwarders ? size : forwarders,
      found,
    );
    for (let i = 0; i < count; i++) {
      const arc = u * size + places[adjacency.to[found[i]]] - 1;
      delay[arc] = adjacency.delay[found[i]];
      if (cost !== delay) cost[arc] = adjacency.cost[found[i]];
    }
  }
  return { start, to, delay, cost };
}

function sparseArcs(
  adjacency: Adjacency,
  nodes: readonly number[],
  forwarders: number,
  mostArcs: number,
): Arcs {
  const size = nodes.length;
  const start = ints(size + 1);
  const to = ints(mostArcs);
  const delay = floats(mostArcs);
  const cost = adjacency.hasCosts ? floats(mostArcs) : delay;
  const found = ints(size + 1);
  let arcs = 0;
  const append = (node: number, from: number, until: number): void => {
    const count = from < until ? findArcs(adjacency, nodes, node, from, until, found) : 0;
    for (let i = 0; i < count; i++, arcs++) {
      to[arcs] = places[adjacency.to[found[i]]] - 1;
      delay[arcs] = adjacency.delay[found[i]];
      cost[arcs] = adjacency.cost[found[i]];
    }
  };
  for (let u = 0; u < size; u++) {
    append(nodes[u], 0, forwarders);
    if (u < forwarders) append(nodes[u], forwarders, size);
    start[u + 1] = arcs;
  }
  return {
    start,
    to: to.subarray(0, arcs),
    delay: delay.subarray(0, arcs),
    cost: cost.subarray(0, arcs),
  };
}
