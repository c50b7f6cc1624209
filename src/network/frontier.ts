import { flagsAt, floats, ints } from './arrays.js';
import type { Graph } from './graph.js';
import { type PathTable, pathTable } from './paths.js';
import { pathBack, Search } from './search.js';
import { lenient } from './tolerance.js';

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
  const table = pathTable(graph, weights);
  return table
    ? new TableFrontier(table, graph.size, targets, maxDelay)
    : new SearchFrontier(graph, weights, targets, maxDelay);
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

const UNKNOWN = -2;

/** Each waiting target looks up its distance to each new tree node. */
class TableFrontier implements Frontier {
  readonly #table: PathTable;
  readonly #size: number;
  readonly #maxDelay: number;
  /** For each of the first `#left` entries: a target, its nearest tree node, and the cost between. */
  readonly #targets: Int32Array;
  readonly #nearest: Int32Array;
  readonly #cost: Float64Array;
  #left: number;
  /** The entry with the least cost, or −1 if all are infinite. */
  #best = UNKNOWN;

  constructor(table: PathTable, size: number, targets: Int32Array, maxDelay: number) {
    table.fill(targets);
    this.#table = table;
    this.#size = size;
    this.#maxDelay = lenient(maxDelay);
    this.#left = targets.length;
    this.#targets = ints(targets.length);
    this.#targets.set(targets);
    this.#nearest = ints(targets.length);
    this.#cost = floats(targets.length).fill(Infinity);
  }

  add(node: number, delay: number): void {
    const { distance, delay: pathDelay } = this.#table;
    const targets = this.#targets;
    const costs = this.#cost;
    const size = this.#size;
    const spare = this.#maxDelay - delay;
    let least = Infinity;
    let best = -1;
    for (let i = 0, left = this.#left; i < left; i++) {
      const cell = targets[i] * size + node;
      let cost = costs[i];
      if (distance[cell] < cost && pathDelay[cell] <= spare) {
        cost = costs[i] = distance[cell];
        this.#nearest[i] = node;
      }
      if (cost < least) {
        least = cost;
        best = i;
      }
    }
    this.#best = best;
  }

  nextPath(): number[] | undefined {
    // If the last path added no node, a pass that can improve nothing finds the best entry.
    if (this.#best === UNKNOWN) this.add(0, Number.NaN);
    const best = this.#best;
    if (best < 0) return undefined;
    const path = pathBack(this.#table.row(this.#targets[best]).previous, this.#nearest[best]);
    const last = --this.#left;
    this.#targets[best] = this.#targets[last];
    this.#nearest[best] = this.#nearest[last];
    this.#cost[best] = this.#cost[last];
    this.#best = UNKNOWN;
    return path;
  }
}
