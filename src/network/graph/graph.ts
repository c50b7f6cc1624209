import { type Link, meanOf } from '../model/values.js';
import { firstAtLeast, floats, ints } from './arrays.js';

export const MAX_DENSE_NODES = 8192;

/** The arcs from node `u` are those from `start[u]` up to `start[u + 1]`, ascending by `to`. */
export interface Arcs {
  readonly start: Int32Array;
  readonly to: Int32Array;
  readonly delay: Float64Array;
  readonly cost: Float64Array;
}

interface Traits {
  readonly dense?: boolean;
  /** Set if both directions of every link are known to be equal, which spares a comparison. */
  readonly isSymmetric?: boolean;
  /** Set if some link may exist in one direction only. */
  readonly isDirected?: boolean;
}

/**
 * What algorithms work on: some nodes of a network, numbered from 0. A link is two arcs, one in each
 * direction, and each has a delay and a cost of its own. Those of a direction that it lacks are infinite.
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
  /** The very array `delay` when every arc's cost is its delay. */
  readonly cost: Float64Array;
  /** Whether the two arcs of every link have the same cost; and also the same delay. */
  readonly hasSymmetricCosts: boolean;
  readonly isSymmetric: boolean;
  /** Whether some link may exist in one direction only. */
  readonly isDirected: boolean;
  /** Rises with each change of a link, which outdates any copy of the weights. */
  revision = 0;
  #reversed: Graph | undefined;
  #mean: Graph | undefined;

  constructor(ids: readonly string[], forwarders: number, arcs: Arcs, traits: Traits = {}) {
    const { dense = false, isSymmetric = false, isDirected = false } = traits;
    this.ids = ids;
    this.size = ids.length;
    this.forwarders = forwarders;
    this.dense = dense;
    this.start = arcs.start;
    this.to = arcs.to;
    this.delay = arcs.delay;
    this.cost = areEqual(arcs.cost, arcs.delay) ? arcs.delay : arcs.cost;
    this.hasSymmetricCosts = isSymmetric || this.#isSameBothWays(this.cost);
    this.isSymmetric =
      isSymmetric ||
      (this.hasSymmetricCosts && (this.cost === this.delay || this.#isSameBothWays(this.delay)));
    this.isDirected = isDirected && !this.hasSymmetricCosts;
  }

  /** The arc from `u` to `v`, or −1 if no link leads that way. */
  arc(u: number, v: number): number {
    const arc = this.anyArc(u, v);
    return arc >= 0 && this.delay[arc] < Infinity ? arc : -1;
  }

  /** The arc from `u` to `v` even if it is infinitely heavy, or −1. */
  anyArc(u: number, v: number): number {
    if (this.dense) return u * this.size + v;
    const end = this.start[u + 1];
    const arc = firstAtLeast(this.to, v, this.start[u], end);
    return arc < end && this.to[arc] === v ? arc : -1;
  }

  /** This graph with every arc turned round: there the arcs of a node weigh what it takes to come in. */
  get reversed(): Graph {
    if (this.isSymmetric) return this;
    this.#reversed ??= this.#derive((weights) => this.#opposites(weights, false), false);
    return this.#reversed;
  }

  /** The symmetric graph whose links weigh the mean of their two directions. It lacks those that have only one. */
  get mean(): Graph {
    if (this.isSymmetric) return this;
    this.#mean ??= this.#derive((weights) => this.#opposites(weights, true), true);
    return this.#mean;
  }

  /** This graph without the links that exist in one direction only. */
  get twoWay(): Graph {
    if (!this.isDirected) return this;
    const { ids, forwarders, start, to, dense, mean } = this;
    const [delay, cost] = [this.delay, this.cost].map((weights) =>
      weights.map((weight, arc) => (mean.delay[arc] < Infinity ? weight : Infinity)),
    );
    return new Graph(ids, forwarders, { start, to, delay, cost }, { dense });
  }

  /** For each arc, the one that runs the other way. */
  reverseArcs(): Int32Array {
    const { start, to } = this;
    const reverse = ints(to.length);
    // Taken in order, the arcs into a node come in the order of its own.
    const next = ints(start.length);
    next.set(start);
    for (let arc = 0; arc < to.length; arc++) reverse[arc] = next[to[arc]]++;
    return reverse;
  }

  /** A graph of the same links with other weights. */
  withWeights(delay: Float64Array, cost: Float64Array, isSymmetric = false): Graph {
    const { ids, forwarders, start, to, dense, isDirected } = this;
    return new Graph(
      ids,
      forwarders,
      { start, to, delay, cost },
      { dense, isSymmetric, isDirected },
    );
  }

  /**
   * Gives a link other weights, between two builds. A sparse graph must have the link, and whether the
   * graph is symmetric or has costs of its own must not change.
   */
  setLink(u: number, v: number, there: Link, back: Link): void {
    this.#setArc(u, v, there);
    this.#setArc(v, u, back);
    this.#reversed?.setLink(u, v, back, there);
    const mean = meanOf(there, back);
    // Unequal costs and delays can have equal means, which share one array.
    if (this.#mean?.cost === this.#mean?.delay && this.cost !== this.delay) this.#mean = undefined;
    this.#mean?.setLink(u, v, mean, mean);
    this.revision++;
  }

  #setArc(u: number, v: number, { delay, cost }: Link): void {
    const arc = this.anyArc(u, v);
    this.delay[arc] = delay;
    this.cost[arc] = cost;
  }

  #derive(map: (weights: Float64Array) => Float64Array, isSymmetric: boolean): Graph {
    const delay = map(this.delay);
    return this.withWeights(delay, this.cost === this.delay ? delay : map(this.cost), isSymmetric);
  }

  /** By arc, the weight of the arc that runs the other way; or the mean of the two. */
  #opposites(weights: Float64Array, isMean: boolean): Float64Array {
    const { size } = this;
    const opposites = floats(weights.length);
    if (this.dense) {
      for (let u = 0; u < size; u++) {
        for (let arc = u * size, back = u; back <= arc; arc++, back += size) {
          const there = weights[arc];
          const other = weights[back];
          opposites[arc] = isMean ? (there + other) / 2 : other;
          opposites[back] = isMean ? (there + other) / 2 : there;
        }
      }
      return opposites;
    }
    const reverse = this.reverseArcs();
    for (let arc = 0; arc < reverse.length; arc++) {
      const other = weights[reverse[arc]];
      opposites[arc] = isMean ? (weights[arc] + other) / 2 : other;
    }
    return opposites;
  }

  #isSameBothWays(weights: Float64Array): boolean {
    const { size, start, to } = this;
    const next = ints(size + 1);
    next.set(start);
    for (let arc = 0; arc < to.length; arc++)
      if (weights[arc] !== weights[next[to[arc]]++]) return false;
    return true;
  }
}

function areEqual(a: Float64Array, b: Float64Array): boolean {
  if (a !== b) for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
