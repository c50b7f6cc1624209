import { flagsAt, floats, ints } from '../graph/arrays.js';
import { type Graph, MAX_DENSE_NODES } from '../graph/graph.js';
import { NodeHeap } from './heap.js';

/**
 * Prim's cheapest tree over the links among `nodes`, which are distinct and start with the root. Costs must be symmetric.
 * Gives each node's parent: the root's is itself, and −1 means that it is not reached. The
 * forwarders are appended to `order` as they join. The heaviest edge on the way between two of them
 * weighs as much as the heaviest by which any joined after the one, up to and including the other.
 */
export function spanningTree(graph: Graph, nodes: ArrayLike<number>, order?: number[]): Int32Array {
  return (graph.dense ? spanMatrix : spanLinks)(graph, nodes, order);
}

// Constant scratch arrays spare each access the loads of an address and a length.
const waiting = new Int32Array(MAX_DENSE_NODES);
const cheapest = new Float64Array(MAX_DENSE_NODES);

function spanMatrix(graph: Graph, nodes: ArrayLike<number>, order?: number[]): Int32Array {
  const { size, forwarders, cost: weights } = graph;
  const parent = ints(size).fill(-1);
  const outside = waiting;
  const keys = cheapest;
  for (let i = 0; i < nodes.length; i++) {
    outside[i] = nodes[i];
    keys[i] = Infinity;
  }
  parent[nodes[0]] = nodes[0];
  for (let count = nodes.length - 1, nearest = 0; nearest >= 0; count--) {
    const u = outside[nearest];
    order?.push(u);
    outside[nearest] = outside[count];
    keys[nearest] = keys[count];
    const row = u * size;
    let least = Infinity;
    nearest = -1;
    for (let i = 0; i < count; i++) {
      const v = outside[i];
      let key = keys[i];
      if (weights[row + v] < key) {
        key = keys[i] = weights[row + v];
        parent[v] = u;
      }
      // A leaf stays outside to the end, and so finds its cheapest link of all.
      if (key < least && v < forwarders) {
        least = key;
        nearest = i;
      }
    }
  }
  return parent;
}

function spanLinks(graph: Graph, nodes: ArrayLike<number>, order?: number[]): Int32Array {
  const { size, forwarders, start, to, cost } = graph;
  const parent = ints(size).fill(-1);
  const outside = flagsAt(size, nodes);
  const keys = floats(size).fill(Infinity);
  const open = new NodeHeap(size);
  parent[nodes[0]] = nodes[0];
  open.push(nodes[0], 0);
  while (open.size > 0) {
    const u = open.pop();
    outside[u] = 0;
    order?.push(u);
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (!outside[v] || cost[arc] >= keys[v]) continue;
      keys[v] = cost[arc];
      parent[v] = u;
      if (v < forwarders) open.push(v, cost[arc]);
    }
  }
  return parent;
}
