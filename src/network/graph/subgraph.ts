import { LRUMap } from 'mnemonist';
import type { Adjacency } from '../model/adjacency.js';
import { floats, ints, range } from './arrays.js';
import { type Arcs, Graph, MAX_DENSE_NODES } from './graph.js';

/** Whether a graph of this size and number of arcs is best kept as a matrix. */
export function isDense(size: number, arcs: number): boolean {
  return arcs >= (size * size) / 3 && size <= MAX_DENSE_NODES;
}

/** Copies the links among `nodes`, of which the forwarders come first. */
export function copyGraph(
  adjacency: Adjacency,
  nodes: readonly number[],
  ids: readonly string[],
  forwarders: number,
): Graph {
  const size = nodes.length;
  let mostArcs = 0;
  for (let u = 0; u < size; u++) mostArcs += Math.min(adjacency.count[nodes[u]], size);
  const dense = isDense(size, mostArcs);
  const arcs = dense
    ? denseArcs(adjacency, nodes, forwarders)
    : (packedArcs(adjacency, nodes, forwarders) ??
      sparseArcs(adjacency, nodes, forwarders, mostArcs));
  return new Graph(ids, forwarders, arcs, {
    dense,
    isSymmetric: adjacency.isSymmetric,
    isDirected: adjacency.isDirected,
  });
}

/** Some nodes of a dense graph, which ascend, with the links among them. */
export function denseSubgraph(graph: Graph, nodes: readonly number[]): Graph {
  const size = nodes.length;
  const copy = (from: Float64Array): Float64Array => {
    const weights = floats(size * size);
    for (let u = 0, arc = 0; u < size; u++)
      for (let v = 0, row = nodes[u] * graph.size; v < size; v++)
        weights[arc++] = from[row + nodes[v]];
    return weights;
  };
  const delay = copy(graph.delay);
  return new Graph(
    nodes.map((v) => graph.ids[v]),
    nodes.filter((v) => v < graph.forwarders).length,
    { ...denseLayout(size), delay, cost: graph.cost === graph.delay ? delay : copy(graph.cost) },
    { dense: true, isSymmetric: graph.isSymmetric, isDirected: graph.isDirected },
  );
}

/** Dense graphs of one size share their layout. Groups ask for the same few small sizes again and again. */
const layouts = new LRUMap<number, Pick<Arcs, 'start' | 'to'>>(32);
const MAX_SHARED_LAYOUT = 128;

export function denseLayout(size: number): Pick<Arcs, 'start' | 'to'> {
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
  const { isSymmetric } = adjacency;
  const indices = ints(size);
  indices.set(nodes);
  const copy = (from: Float64Array): Float64Array => {
    const weights = floats(size * size).fill(Infinity, forwarders * size);
    for (let u = 0; u < size; u++) {
      const count = u >= forwarders ? forwarders : isSymmetric ? u : size;
      adjacency.copyRow(nodes[u], indices, count, from, weights, u * size);
    }
    if (isSymmetric) mirror(weights, size);
    return weights;
  };
  const { start, to } = denseLayout(size);
  const delay = copy(adjacency.delay);
  return { start, to, delay, cost: adjacency.hasCosts ? copy(adjacency.cost) : delay };
}

function mirror(weights: Float64Array, size: number): void {
  for (let u = 0; u < size; u++) {
    weights[u * size + u] = Infinity;
    for (let v = u + 1, from = v * size + u; v < size; v++, from += size)
      weights[u * size + v] = weights[from];
  }
}

/** The arcs of a whole network, if they lie back to back in the order of `nodes`, as they do when it has been loaded. */
function packedArcs(
  adjacency: Adjacency,
  nodes: readonly number[],
  forwarders: number,
): Arcs | undefined {
  const { count, arcs } = adjacency;
  if (forwarders !== count.length) return undefined;
  const start = ints(forwarders + 1);
  for (let u = 0; u < forwarders; u++) {
    if (nodes[u] !== u || adjacency.start[u] !== start[u]) return undefined;
    start[u + 1] = start[u] + count[u];
  }
  const delay = adjacency.delay.slice(0, arcs);
  const cost = adjacency.hasCosts ? adjacency.cost.slice(0, arcs) : delay;
  return { start, to: adjacency.to.slice(0, arcs), delay, cost };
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
    const firstOwn = arcs;
    let isAscending = true;
    // A relay may have far more links than the graph has nodes: then look up rather than scan.
    const looksUp = adjacency.count[node] > 6 * (until - from);
    for (let i = 0, count = looksUp ? until - from : adjacency.count[node]; i < count; i++) {
      const arc = looksUp ? adjacency.find(node, nodes[from + i]) : first + i;
      const v = arc < 0 ? -1 : places[adjacency.to[arc]] - 1;
      if (v < from || v >= until) continue;
      if (arcs > firstOwn && v < to[arcs - 1]) isAscending = false;
      to[arcs] = v;
      delay[arcs] = adjacency.delay[arc];
      cost[arcs++] = adjacency.cost[arc];
    }
    if (isAscending) return;
    // The network has reused indices, so their order is not that of the graph's nodes.
    to.subarray(firstOwn, arcs).sort();
    for (let own = firstOwn; own < arcs; own++) {
      const arc = adjacency.find(node, nodes[to[own]]);
      delay[own] = adjacency.delay[arc];
      cost[own] = adjacency.cost[arc];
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
