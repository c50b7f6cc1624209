import type { Graph } from '../../network/graph/graph.js';
import { copyGraph } from '../../network/graph/subgraph.js';
import { NetworkDraft } from '../../network/model/draft.js';
import type { LivePaths } from '../../network/views/live-paths.js';
import { NetworkView } from '../../network/views/network-view.js';
import type { ArcList } from '../../network/views/view.js';
import { VIRTUAL_ROOT } from '../forest/scope.js';

/** How the tiles' trees, which each pay for their own relays, weigh in the one tree of all homes. */
export interface Sharing {
  /** The part of its home's route from the root that a leaf pays. */
  readonly routeShare: number;
  /** The part of its cost that an arc on a fastest route among the servers counts for, rent included. */
  readonly backboneShare: number;
}

/** The servers and all homed leaves, with costs such that a cheap tree over them gives cheap trees in the tiles. */
export class HomeView extends NetworkView {
  /** Whether the delay stands for the cost. */
  isByDelay = false;
  #backboneShare = 1;
  /** By slot, as of the last `price`: what a server adds to its arcs to leaves, and the server before it on its fastest route. */
  #surcharge: number[] = [];
  #previous: number[] = [];

  /** Any group may come to have a homed leaf send, so its link to its home must exist both ways. */
  protected override needsWayBack(to: number): boolean {
    return !this.roles[to]?.canForward;
  }

  /** Sets the costs. The trees and the lists on this view must then read their weights again. */
  price({ previous }: LivePaths, { routeShare, backboneShare }: Sharing): void {
    this.#backboneShare = backboneShare;
    this.#surcharge = this.nodes.map(() => 0);
    this.#previous = this.nodes.map(() => -1);
    for (const server of this.forwarders) {
      this.#previous[server] = previous[server];
      for (let v = server; previous[v] >= 0; v = previous[v]) {
        this.#readUnpriced(previous[v], v);
        this.#surcharge[server] += routeShare * (this.isByDelay ? this.delay : this.cost);
      }
    }
  }

  override read(from: number, to: number): boolean {
    if (!this.#readUnpriced(from, to)) return false;
    this.cost = this.#costOf(from, to, this.delay, this.cost);
    return true;
  }

  override arcsInto(slot: number): ArcList {
    if (this.#hasVirtualRoot && this.roles[slot]?.canForward) return this.readArcs([0], slot, true);
    const arcs = super.arcsInto(slot);
    const { count, nodes, delay, cost } = arcs;
    for (let i = 0; i < count; i++) cost[i] = this.#costOf(nodes[i], slot, delay[i], cost[i]);
    return arcs;
  }

  override arcsFrom(slot: number): ArcList {
    if (this.#hasVirtualRoot)
      return this.readArcs(slot === 0 ? this.forwarders : this.present, slot, false);
    const arcs = super.arcsFrom(slot);
    const { count, nodes, delay, cost } = arcs;
    for (let i = 0; i < count; i++) cost[i] = this.#costOf(slot, nodes[i], delay[i], cost[i]);
    return arcs;
  }

  override toGraph(forwarders: readonly number[], leaves: readonly number[]): Graph {
    const slots = forwarders.concat(leaves);
    const draft = new NetworkDraft();
    for (const v of slots.keys()) draft.addNode(v);
    const reach = this.network.adjacency.isDirected ? 'only from' : 'from';
    for (const [u, from] of forwarders.entries()) {
      for (const [v, to] of slots.entries()) {
        if (!this.read(from, to)) continue;
        const delay = Math.max(0, this.delay - this.hopDelay[from]);
        draft.addLink(u, v, { delay, cost: this.cost, isCostGiven: true }, reach);
      }
    }
    const ids = slots.map((v) => (this.nodes[v] === VIRTUAL_ROOT ? '' : this.idAt(v)));
    return copyGraph(draft.toAdjacency(false), [...slots.keys()], ids, forwarders.length);
  }

  /** The costs of this view's graphs include the rent. */
  override rentAt(): number {
    return 0;
  }

  /** A virtual root is the first node that the view gets. */
  get #hasVirtualRoot(): boolean {
    return this.nodes[0] === VIRTUAL_ROOT;
  }

  #costOf(from: number, to: number, delay: number, cost: number): number {
    const weight = this.isByDelay ? delay : cost;
    if (from >= this.#surcharge.length) return weight;
    if (!this.roles[to]?.canForward) return weight + this.#surcharge[from];
    return this.#previous[to] === from ? this.#backboneShare * weight : weight;
  }

  /** A virtual root has a link to each server that takes no time, and the servers then have none among themselves. */
  #readUnpriced(from: number, to: number): boolean {
    if (!this.#hasVirtualRoot || (from !== 0 && !this.roles[to]?.canForward))
      return super.read(from, to);
    this.delay = 0;
    this.cost = this.rent[to];
    return from === 0 && to !== 0 && this.roles[to]?.canForward === true;
  }
}
