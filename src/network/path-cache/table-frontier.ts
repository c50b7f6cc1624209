import { floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { pathBack } from '../kernels/search.js';
import { lenient } from '../kernels/tolerance.js';
import type { PathTable } from './path-table.js';
import { UniqueSearch } from './unique-search.js';

/**
 * A frontier on a graph that has a path table. A target whose row is filled looks up its distance from each
 * new tree node. The others share one search from the tree, which knows nothing of the delay bound; one
 * whose path proves too slow gets its row after all. Of equally near targets the lowest-numbered comes
 * first, from the tree node that was added first.
 */
export class TableFrontier {
  readonly #table: PathTable;
  readonly #maxDelay: number;
  /** In the order in which they were added; and by node, the delay from the root, or −1 outside the tree. */
  readonly #treeNodes: number[] = [];
  readonly #treeDelay: Float64Array;
  /** For each of the first `#lookups` entries: a target, where its row starts, its nearest tree node, and the cost between. */
  readonly #targets: Int32Array;
  readonly #rows: Int32Array;
  readonly #nearest: Int32Array;
  readonly #cost: Float64Array;
  #lookups = 0;
  /** The targets without a row, ascending. */
  readonly #searched: number[] = [];
  readonly #search: UniqueSearch | undefined;

  constructor(graph: Graph, table: PathTable, targets: Int32Array, maxDelay: number) {
    this.#table = table;
    this.#maxDelay = lenient(maxDelay);
    this.#treeDelay = floats(graph.size).fill(-1);
    this.#targets = ints(targets.length);
    this.#rows = ints(targets.length);
    this.#nearest = ints(targets.length);
    this.#cost = floats(targets.length).fill(Infinity);
    if (!table.prepare(targets)) this.#search = new UniqueSearch(graph, table.rounding);
    for (let i = 0; i < targets.length; i++) {
      if (table.isFilled[targets[i]]) this.#addEntry(targets[i]);
      else this.#searched.push(targets[i]);
    }
  }

  add(node: number, delay: number): void {
    const isNew = this.#treeDelay[node] < 0;
    this.#treeDelay[node] = delay;
    if (isNew) {
      if (this.#searched.length > 0) this.#search?.addRankedSource(node, this.#treeNodes.length);
      this.#treeNodes.push(node);
      this.#lookUp(node, 0);
    } else this.#lookUpAll(0);
  }

  nextPath(): number[] | undefined {
    const targets = this.#targets;
    const costs = this.#cost;
    for (;;) {
      let best = -1;
      let least = Infinity;
      for (let i = 0, count = this.#lookups; i < count; i++) {
        if (costs[i] < least || (costs[i] === least && best >= 0 && targets[i] < targets[best])) {
          least = costs[i];
          best = i;
        }
      }
      const found = this.#searched.length > 0 ? this.#nearestSearched(least) : -1;
      const isSearched =
        found >= 0 &&
        ((this.#search as UniqueSearch).distance[found] < least || found < targets[best]);
      if (!isSearched) return best < 0 ? undefined : this.#take(best);
      const path = this.#takeSearched(found);
      if (path) return path;
    }
  }

  #addEntry(target: number): void {
    this.#targets[this.#lookups] = target;
    this.#rows[this.#lookups++] = this.#table.rowStart[target];
  }

  /** Offers one tree node to the entries from `first` on. */
  #lookUp(node: number, first: number): void {
    const { distance, delay } = this.#table;
    const rows = this.#rows;
    const costs = this.#cost;
    const spare = this.#maxDelay - this.#treeDelay[node];
    for (let i = first, count = this.#lookups; i < count; i++) {
      const cell = rows[i] + node;
      if (distance[cell] < costs[i] && delay[cell] <= spare) {
        costs[i] = distance[cell];
        this.#nearest[i] = node;
      }
    }
  }

  #lookUpAll(first: number): void {
    this.#cost.fill(Infinity, first);
    for (const node of this.#treeNodes) this.#lookUp(node, first);
  }

  #take(entry: number): number[] {
    const path = this.#table.path(this.#nearest[entry], this.#targets[entry]);
    const last = --this.#lookups;
    this.#targets[entry] = this.#targets[last];
    this.#rows[entry] = this.#rows[last];
    this.#nearest[entry] = this.#nearest[last];
    this.#cost[entry] = this.#cost[last];
    return path;
  }

  /** The nearest target without a row, if it is no farther than `limit`; else −1. */
  #nearestSearched(limit: number): number {
    const search = this.#search as UniqueSearch;
    const { distance } = search;
    const searched = this.#searched;
    for (;;) {
      let nearest = searched[0];
      for (let i = 1; i < searched.length; i++)
        if (distance[searched[i]] < distance[nearest]) nearest = searched[i];
      const bound = Math.min(limit, distance[nearest]);
      if (search.nextDistance >= bound)
        return distance[nearest] <= limit && bound < Infinity ? nearest : -1;
      search.next();
    }
  }

  /** Undefined if the path is too slow; the target then has a row. */
  #takeSearched(target: number): number[] | undefined {
    const { previous, delay } = this.#search as UniqueSearch;
    this.#searched.splice(this.#searched.indexOf(target), 1);
    const path = pathBack(previous, target).reverse();
    if (delay[target] <= this.#maxDelay - this.#treeDelay[path[0]]) return path;
    this.#table.fill(target);
    this.#addEntry(target);
    this.#lookUpAll(this.#lookups - 1);
    return undefined;
  }
}
