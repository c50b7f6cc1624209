import { LRUMap } from 'mnemonist';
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
    const arcs = dense
      ? denseArcs(adjacency, nodes, forwarders)
      : sparseArcs(adjacency, nodes, forwarders, mostArcs);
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

/** Dense graphs of one size share their layout. Groups ask for the same few small sizes again and again. */
const layouts = new LRUMap<number, Pick<Arcs, 'start' | 'to'>>(32);
const MAX_SHARED_LAYOUT = 128;

function denseLayout(size: number): Pick<Arcs, 'start' | 'to'> {
  let layout = layouts.get(size);
  if (!layout) {
    const to = new Int32Array(size * size);
    const everyNode = range(size);
    for (let u = 0; u < size; u++) to.set(everyNode, u * size);
    layout = { start: Int32Array.from({ length: size + 1 }, (_, u) => u * size), to };
    if (size <= MAX_SHARED_LAYOUT) layouts.set(size, layout);
  }
  return layout;
}

function denseArcs(adjacency: Adjacency, nodes: readonly number[], forwarders: number): Arcs {
  const size = nodes.length;
  const { start, to } = denseLayout(size);
  const delay = floats(size * size).fill(Infinity, forwarders * size);
  const cost = adjacency.hasCosts ? floats(size * size).fill(Infinity, forwarders * size) : delay;
  const indices = ints(size);
  indices.set(nodes);
  for (let u = 0; u < size; u++) {
    const count = Math.min(u, forwarders);
    adjacency.copyRow(nodes[u], indices, count, adjacency.delay, delay, u * size);
    if (cost !== delay) adjacency.copyRow(nodes[u], indices, count, adjacency.cost, cost, u * size);
  }
  for (const weights of cost === delay ? [delay] : [delay, cost]) mirror(weights, size);
  return { start, to, delay, cost };
}

function mirror(weights: Float64Array, size: number): void {
  for (let u = 0; u < size; u++) {
    weights[u * size + u] = Infinity;
    for (let v = u + 1, from = v * size + u; v < size; v++, from += size)
      weights[u * size + v] = weights[from];
  }
}

function sparseArcs(
  adjacency: Adjacency,
  nodes: readonly number[],
  forwarders: number,
  mostArcs: number,
): Arcs {
  const size = nodes.length;
  /** Each node's place in the graph, counted from 1. */
  const places = ints(adjacency.count.length);
  for (let u = 0; u < size; u++) places[nodes[u]] = u + 1;
  const start = ints(size + 1);
  const to = ints(mostArcs);
  const delay = floats(mostArcs);
  const cost = adjacency.hasCosts ? floats(mostArcs) : delay;
  let arcs = 0;
  /** Appends the arcs from `node` to the graph's nodes in [from, until). */
  const append = (node: number, from: number, until: number): void => {
    const first = adjacency.start[node];
    // A relay may have far more links than the graph has nodes: then look up rather than scan.
    const looksUp = adjacency.count[node] > 6 * (until - from);
    for (let i = 0, count = looksUp ? until - from : adjacency.count[node]; i < count; i++) {
      const arc = looksUp ? adjacency.find(node, nodes[from + i]) : first + i;
      const v = arc < 0 ? -1 : places[adjacency.to[arc]] - 1;
      if (v < from || v >= until) continue;
      to[arcs] = v;
      delay[arcs] = adjacency.delay[arc];
      cost[arcs++] = adjacency.cost[arc];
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
