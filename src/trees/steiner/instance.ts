import { firstAtLeast, flagsAt, floats, ints } from '../../network/graph/arrays.js';
import { Graph } from '../../network/graph/graph.js';

/** A graph and the nodes to connect in it. The first of them is the root. */
export interface Terminals {
  readonly graph: Graph;
  readonly terminals: Int32Array;
  readonly isTerminal: Uint8Array;
}

/** A sparse part of a problem's graph in which a cheapest tree is sought. It knows costs only. */
export interface Instance extends Terminals {
  /** Each node's number in the problem's graph. They ascend. */
  readonly original: Int32Array;
  /** For each arc, the one that runs the other way. */
  readonly reverse: Int32Array;
}

/**
 * The instance that keeps only some links. `links` holds two numbers for each, in ascending order:
 * its lower node and that node's arc.
 */
export function keepLinks(
  from: Terminals & { readonly original?: Int32Array },
  links: ArrayLike<number>,
): Instance {
  const { graph, isTerminal } = from;
  const isSymmetric = graph.hasSymmetricCosts;
  const degree = ints(graph.size);
  for (let i = 0; i < links.length; i += 2) {
    degree[links[i]]++;
    degree[graph.to[links[i + 1]]]++;
  }

  // A relay needs two links to be of use.
  const place = ints(graph.size).fill(-1);
  const original = ints(graph.size);
  const ids: string[] = [];
  let forwarders = 0;
  for (let v = 0; v < graph.size; v++) {
    if (degree[v] < 2 && !isTerminal[v]) continue;
    if (v < graph.forwarders) forwarders++;
    original[ids.length] = from.original ? from.original[v] : v;
    place[v] = ids.push(graph.ids[v]) - 1;
  }

  const start = ints(ids.length + 1);
  for (let i = 0; i < links.length; i += 2) {
    const u = place[links[i]];
    const v = place[graph.to[links[i + 1]]];
    if (u < 0 || v < 0) continue;
    start[u + 1]++;
    start[v + 1]++;
  }
  for (let v = 0; v < ids.length; v++) start[v + 1] += start[v];

  const next = ints(ids.length + 1);
  next.set(start);
  const to = ints(start[ids.length]);
  const cost = floats(to.length);
  const reverse = ints(to.length);
  for (let i = 0; i < links.length; i += 2) {
    const u = place[links[i]];
    const v = place[graph.to[links[i + 1]]];
    if (u < 0 || v < 0) continue;
    const out = next[u]++;
    const back = next[v]++;
    to[out] = v;
    to[back] = u;
    cost[out] = graph.cost[links[i + 1]];
    cost[back] = isSymmetric
      ? cost[out]
      : graph.cost[graph.anyArc(graph.to[links[i + 1]], links[i])];
    reverse[out] = back;
    reverse[back] = out;
  }

  const terminals = ints(from.terminals.length);
  for (let i = 0; i < terminals.length; i++) terminals[i] = place[from.terminals[i]];
  return {
    graph: new Graph(
      ids,
      forwarders,
      { start, to, delay: cost, cost },
      { isSymmetric, isDirected: graph.isDirected },
    ),
    terminals,
    isTerminal: flagsAt(ids.length, terminals),
    original: original.subarray(0, ids.length),
    reverse,
  };
}

/** The instance's numbers for those of the problem's nodes that it has. */
export function placesOf({ original }: Instance, nodes: Iterable<number>): number[] {
  const places: number[] = [];
  for (const v of nodes) {
    const place = firstAtLeast(original, v, 0, original.length);
    if (original[place] === v) places.push(place);
  }
  return places;
}
