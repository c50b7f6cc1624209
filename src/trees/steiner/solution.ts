import { floats, ints } from '../../network/arrays.js';
import { spanningTree } from '../../network/spanning.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import type { Instance } from './instance.js';

/** The cheapest spanning tree of a set of nodes, without the relays that lead to no terminal. */
export class Solution {
  /** The forwarders in Prim's order, then the leaves. */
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
    const parents = spanningTree(graph, nodes, order);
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
      edgeCost[v] = graph.cost[graph.arc(v, parents[v])];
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
