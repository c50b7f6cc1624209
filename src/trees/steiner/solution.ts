import { flagsAt, floats, ints } from '../../network/graph/arrays.js';
import { arborescence } from '../../network/kernels/arborescence.js';
import { spanningTree } from '../../network/kernels/spanning.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import type { Instance } from './instance.js';

/** The cheapest spanning tree of a set of nodes, without the relays that lead to no terminal. */
export class Solution {
  /** The forwarders, parents first and on a symmetric graph in Prim's order; then the leaves. */
  readonly nodes: number[] = [];
  /** Infinite if a terminal is not reached. */
  readonly cost: number;
  readonly parents: Int32Array;
  readonly childCount: Int32Array;
  /** The cost of each node's edge from its parent. */
  readonly edgeCost: Float64Array;
  readonly #isTerminal: Uint8Array;

  /** `nodes` are distinct, hold every terminal, and start with the root. */
  constructor(
    { graph, terminals, isTerminal }: Instance,
    nodes: readonly number[],
    budget: Budget,
  ) {
    const order: number[] = [];
    const parents = graph.isSymmetric
      ? spanningTree(graph, nodes, order)
      : arborescence(graph, nodes, budget);
    if (!graph.isSymmetric) listForwarders(graph.forwarders, nodes, parents, order);
    const childCount = ints(graph.size);
    const edgeCost = floats(graph.size);
    let cost = 0;
    for (const v of terminals) {
      if (parents[v] < 0) cost = Infinity;
      else if (v >= graph.forwarders) order.push(v);
    }
    for (let i = order.length - 1; i > 0; i--) {
      const v = order[i];
      budget.spent += HEAP_STEPS + graph.start[v + 1] - graph.start[v];
      if (childCount[v] === 0 && !isTerminal[v]) {
        parents[v] = -1;
        continue;
      }
      childCount[parents[v]]++;
      edgeCost[v] = graph.cost[graph.arc(parents[v], v)];
      cost += edgeCost[v];
    }
    budget.spent += graph.size >> 1;
    for (const v of order) if (parents[v] >= 0) this.nodes.push(v);
    this.#isTerminal = isTerminal;
    this.cost = cost;
    this.parents = parents;
    this.childCount = childCount;
    this.edgeCost = edgeCost;
  }

  /** This tree in a graph of `size` nodes that are numbered as the problem's. */
  parentsIn({ original }: Instance, size: number): Int32Array {
    const parents = ints(size).fill(-1);
    for (const v of this.nodes) parents[original[v]] = original[this.parents[v]];
    return parents;
  }

  /** A key node is a terminal or a fork. */
  isKey(node: number): boolean {
    return this.#isTerminal[node] === 1 || this.childCount[node] > 1;
  }

  hasLink(u: number, v: number): boolean {
    return this.parents[u] === v || this.parents[v] === u;
  }

  has(node: number): boolean {
    return this.parents[node] >= 0;
  }
}

/** Appends the forwarders that are in the tree to `order`, each after its parent. */
function listForwarders(
  forwarders: number,
  nodes: readonly number[],
  parents: Int32Array,
  order: number[],
): void {
  const isListed = flagsAt(parents.length, [nodes[0]]);
  order.push(nodes[0]);
  for (const node of nodes) {
    if (node >= forwarders || parents[node] < 0) continue;
    const unlisted: number[] = [];
    for (let v = node; !isListed[v]; v = parents[v]) {
      isListed[v] = 1;
      unlisted.push(v);
    }
    while (unlisted.length > 0) order.push(unlisted.pop() as number);
  }
}
