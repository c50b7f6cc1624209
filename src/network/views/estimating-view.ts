import { floats } from '../graph/arrays.js';
import { Graph } from '../graph/graph.js';
import { denseLayout } from '../graph/subgraph.js';
import type { Network } from '../model/network.js';
import type { PairSet } from '../model/pair-set.js';
import type { Link } from '../model/values.js';
import { NetworkView } from './network-view.js';
import type { ArcList } from './view.js';

/** A node's position has four numbers for each landmark: the delays to it and from it, and then the costs. */
const FIELDS = 4;
const DELAY = 0;
const COST = 2;

/**
 * A view in which two nodes without a link have an estimated one, if both have a link to some **landmark**. It keeps each
 * node's links to the landmarks, and nothing for a pair.
 */
export class EstimatingView extends NetworkView {
  readonly #forbidden: PairSet;
  /** The landmarks, as indices in the network. */
  #landmarks: readonly number[] = [];
  /** Each slot's delays to the landmarks, once needed: NaN where there is no link. A landmark's own position is empty. */
  #positions: (Float64Array | undefined)[] = [];

  constructor(network: Network, forbidden: PairSet, isTwoWay: boolean) {
    super(network, isTwoWay);
    this.#forbidden = forbidden;
  }

  /** Forgets all positions. */
  setLandmarks(nodes: readonly number[]): void {
    this.#landmarks = nodes;
    this.#positions = [];
  }

  isLandmark(slot: number): boolean {
    return this.#landmarks.includes(this.nodes[slot]);
  }

  /** Forgets a node's position, after its link to a landmark has changed. */
  forgetPosition(slot: number): void {
    if (slot < this.#positions.length) this.#positions[slot] = undefined;
  }

  override reserve(node: number): number {
    const slot = super.reserve(node);
    this.forgetPosition(slot);
    return slot;
  }

  override read(from: number, to: number): boolean {
    if (super.read(from, to)) return true;
    if (from === to || this.#forbidden.has(this.nodes[from], this.nodes[to])) return false;
    const { adjacency } = this.network;
    if (adjacency.isDirected && adjacency.find(this.nodes[from], this.nodes[to]) >= 0) return false;
    const delay = this.#estimate(from, to, DELAY);
    if (delay === Infinity) return false;
    this.delay = delay + this.hopDelay[from];
    this.cost =
      (this.network.adjacency.hasCosts ? this.#estimate(from, to, COST) : delay) + this.rent[to];
    return true;
  }

  /** The estimated weights, without charges. */
  estimate(from: number, to: number): Link {
    return { delay: this.#estimate(from, to, DELAY), cost: this.#estimate(from, to, COST) };
  }

  override arcsInto(slot: number): ArcList {
    return this.readArcs(this.forwarders, slot, true);
  }

  override arcsFrom(slot: number): ArcList {
    return this.readArcs(this.present, slot, false);
  }

  override toGraph(forwarders: readonly number[], leaves: readonly number[]): Graph {
    const slots = forwarders.concat(leaves);
    const size = slots.length;
    const delay = floats(size * size).fill(Infinity);
    const cost = floats(size * size).fill(Infinity);
    for (let u = 0; u < size; u++) {
      for (let v = 0; v < (u < forwarders.length ? size : forwarders.length); v++) {
        if (!this.read(slots[u], slots[v])) continue;
        const link =
          this.network.adjacency.get(this.nodes[slots[u]], this.nodes[slots[v]]) ??
          this.estimate(slots[u], slots[v]);
        delay[u * size + v] = link.delay;
        cost[u * size + v] = link.cost;
      }
    }
    const ids = slots.map((slot) => this.idAt(slot));
    return new Graph(
      ids,
      forwarders.length,
      { ...denseLayout(size), delay, cost },
      { dense: true, isDirected: this.network.adjacency.isDirected },
    );
  }

  /**
   * A link is no heavier than the way through a landmark, and no lighter than the difference between its ends' links to
   * one. This is the middle of the tightest such bounds; infinite if the two have no landmark in common.
   */
  #estimate(from: number, to: number, field: number): number {
    const [a, b] = [this.#positionOf(from), this.#positionOf(to)];
    let least = 0;
    let most = Infinity;
    for (let at = field, end = Math.min(a.length, b.length); at < end; at += FIELDS) {
      if (a[at] + b[at + 1] < most) most = a[at] + b[at + 1];
      if (a[at] - b[at] > least) least = a[at] - b[at];
      if (b[at + 1] - a[at + 1] > least) least = b[at + 1] - a[at + 1];
    }
    return (least + most) / 2;
  }

  #positionOf(slot: number): Float64Array {
    const positions = this.#positions;
    while (positions.length <= slot) positions.push(undefined);
    positions[slot] ??= this.#measure(slot);
    return positions[slot];
  }

  #measure(slot: number): Float64Array {
    const { adjacency } = this.network;
    const node = this.nodes[slot];
    const landmarks = this.isLandmark(slot) ? [] : this.#landmarks;
    const position = new Float64Array(FIELDS * landmarks.length).fill(Number.NaN);
    for (const [i, landmark] of landmarks.entries()) {
      const [there, back] = [adjacency.get(node, landmark), adjacency.get(landmark, node)];
      if (there && back) position.set([there.delay, back.delay, there.cost, back.cost], FIELDS * i);
    }
    return position;
  }
}
