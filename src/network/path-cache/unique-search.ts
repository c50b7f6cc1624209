import { floats } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { Search } from '../kernels/search.js';

/** The most nodes for which the sums below stay exact. */
export const MAX_UNIQUE_NODES = 512;
/** A path's tie-break is its source's rank times this, plus a hash of up to 35 bits for each link. */
const RANK = 2 ** 44;

/**
 * Rounds weights to whole multiples of one unit, about 2^−42 of the heaviest, so that their sums are exact
 * and do not depend on the order in which they are taken.
 */
export class Rounding {
  readonly unit: number;
  /** Adding this to a weight drops its bits below the unit. */
  readonly #offset: number;

  constructor(heaviest: number) {
    this.unit = 2 ** (Math.max(-900, Math.ceil(Math.log2(heaviest))) - 42);
    this.#offset = 2 ** 52 * this.unit;
  }

  /** Two units more for each arc make fewer hops win where only rounding tells paths apart. */
  of(weight: number): number {
    return weight + this.#offset - this.#offset + 2 * this.unit;
  }
}

/** A fixed number below 2^35 for the link between two nodes, as good as random. */
export function linkHash(u: number, v: number): number {
  let hash = Math.imul(Math.min(u, v) * MAX_UNIQUE_NODES + Math.max(u, v), 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) * 8 + ((u + v) & 7);
}

/**
 * A search under which no two paths are equally light: sums are exact, and ties go by a hash of the links.
 * So it finds the same path whether it starts from one end, the other, or many sources at once. That lets
 * an algorithm use cached paths or search afresh, and build the same tree.
 */
export class UniqueSearch extends Search {
  /** Decides between paths of equal distance. */
  readonly tieBreak: Float64Array;
  readonly #rounding: Rounding;

  /** Searches by cost. */
  constructor(graph: Graph, rounding: Rounding) {
    super(graph, graph.cost);
    this.tieBreak = floats(graph.size);
    this.#rounding = rounding;
  }

  /** Of sources that are equally near to a node, that with the lowest rank wins. */
  addRankedSource(node: number, rank: number): this {
    this.tieBreak[node] = rank * RANK;
    return this.addSource(node);
  }

  protected override relax(u: number, v: number, arc: number): boolean {
    const { distance, tieBreak } = this;
    const offered = distance[u] + this.#rounding.of(this.weights[arc]);
    if (offered > distance[v]) return false;
    const tie = tieBreak[u] + linkHash(u, v);
    if (offered === distance[v] && tie >= tieBreak[v]) return false;
    distance[v] = offered;
    tieBreak[v] = tie;
    this.delay[v] = this.delay[u] + this.graph.delay[arc];
    this.previous[v] = u;
    return true;
  }
}
