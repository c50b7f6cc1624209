import { flagsAt } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { pathTable } from '../path-cache/path-table.js';
import { TableFrontier } from '../path-cache/table-frontier.js';
import { pathBack, Search } from './search.js';
import { SparseFrontier } from './sparse-frontier.js';

/** Follows a growing tree, and knows the cheapest way from it to a target that it lacks. */
export interface Frontier {
  /** Takes note of a node in the tree, `delay` from the root. */
  add(node: number, delay: number): void;
  /** The cheapest path within the delay bound, from the tree to a target that it has not yet given. */
  nextPath(): number[] | undefined;
}

export function openFrontier(
  graph: Graph,
  weights: Float64Array,
  targets: Int32Array,
  maxDelay = Infinity,
): Frontier {
  const table = weights === graph.cost && pathTable(graph);
  if (table) return new TableFrontier(graph, table, targets, maxDelay);
  return graph.dense || maxDelay < Infinity
    ? new SearchFrontier(graph, weights, targets, maxDelay)
    : new SparseFrontier(graph, weights, targets);
}

/** One search, to which each tree node is a further source. */
class SearchFrontier implements Frontier {
  readonly #search: Search;
  readonly #wanted: Uint8Array;
  readonly #forwarders: number;
  #left: number;

  constructor(graph: Graph, weights: Float64Array, targets: Int32Array, maxDelay: number) {
    this.#search = new Search(graph, weights, maxDelay);
    this.#wanted = flagsAt(graph.size, targets);
    this.#forwarders = graph.forwarders;
    this.#left = targets.length;
  }

  add(node: number, delay: number): void {
    this.#strike(node);
    if (node < this.#forwarders) this.#search.addSource(node, 0, delay);
  }

  nextPath(): number[] | undefined {
    while (this.#left > 0) {
      const node = this.#search.next();
      if (node < 0) break;
      if (!this.#wanted[node]) continue;
      this.#strike(node);
      return pathBack(this.#search.previous, node).reverse();
    }
    return undefined;
  }

  #strike(node: number): void {
    this.#left -= this.#wanted[node];
    this.#wanted[node] = 0;
  }
}
