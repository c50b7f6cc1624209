import { floats } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { Search } from '../../network/kernels/search.js';

/** The most forwarders whose searches are kept, to bound the routes of the senders. A few senders need none. */
const MOST_HUBS = 24;
const FEW_SENDERS = 4;

/** Who sends to whom, on a graph in which all nodes count as forwarders. */
export interface PairTerms {
  readonly links: Graph;
  /** What passing through a node adds to the delay; infinite for a leaf. */
  readonly hopDelay: Float64Array;
  readonly senders: readonly number[];
  readonly members: readonly number[];
}

/** A forwarder's shortest routes out, and the shortest routes in to it. */
interface Hub {
  readonly node: number;
  readonly from: Float64Array;
  readonly to: Float64Array;
  /** The longest of its routes to a member. */
  readonly longest: number;
}

/**
 * The shortest routes from the senders to the members, by delay or by hops. Only the longest are of interest, and a
 * direct link or a route through a hub shows of most senders that they have none of those.
 */
export class PairRoutes {
  readonly #terms: PairTerms;
  readonly #countsHops: boolean;
  readonly #hubs: Hub[] = [];
  /** By direction, the weights of the arcs for a path that passes through their tails. */
  readonly #passing = new Map<Graph, Float64Array>();

  constructor(terms: PairTerms, by: 'delay' | 'hops' = 'delay') {
    this.#terms = terms;
    this.#countsHops = by === 'hops';
  }

  /** The longest of the routes, and its sender, which is −1 if no sender has a route to a member. */
  farthest(): { length: number; sender: number } {
    const { senders, members } = this.#terms;
    const farthest = { length: 0, sender: -1 };
    const searched = new Set<number>();
    const search = (sender: number): number => {
      const distance = this.#search(sender);
      const end = farthestOf(members, distance);
      searched.add(sender);
      if (end >= 0 && distance[end] > farthest.length) {
        farthest.length = distance[end];
        farthest.sender = sender;
      }
      return end;
    };
    // The member that is farthest from one sender is often an end of the longest route.
    const end = senders.length > 0 ? search(senders[0]) : -1;
    if (!searched.has(end) && senders.includes(end)) search(end);
    for (const sender of senders)
      if (!searched.has(sender) && this.#mayExceed(sender, farthest.length, () => farthest.length))
        search(sender);
    return farthest;
  }

  /** By member, its longest route from a sender wherever that is above the member's limit. */
  longestBeyond(limitOf: (member: number) => number): Map<number, number> {
    const { senders, members, links } = this.#terms;
    const bars = floats(links.size);
    for (const member of members) bars[member] = limitOf(member);
    const lowest = members.reduce((least, member) => Math.min(least, bars[member]), Infinity);
    const longest = new Map<number, number>();
    for (const sender of senders) {
      if (!this.#mayExceed(sender, lowest, (member) => bars[member])) continue;
      const distance = this.#search(sender);
      for (const member of members) {
        if (distance[member] <= bars[member] || distance[member] === Infinity) continue;
        bars[member] = distance[member];
        longest.set(member, distance[member]);
      }
    }
    return longest;
  }

  /** Whether a sender's route to some member may be longer than that member's bar. No bar is below `lowest`. */
  #mayExceed(sender: number, lowest: number, barOf: (member: number) => number): boolean {
    const { members, links } = this.#terms;
    const hubs = this.#hubs;
    const toHubs = hubs.map(({ node, to }) => to[sender] + this.#passage(node));
    if (hubs.some(({ longest }, i) => toHubs[i] + longest <= lowest)) return false;
    return members.some((member) => {
      const arc = links.arc(sender, member);
      let bound = member === sender ? 0 : arc < 0 ? Infinity : this.#weight(links, arc);
      for (let i = 0; i < hubs.length && bound > barOf(member); i++)
        bound = Math.min(bound, toHubs[i] + hubs[i].from[member]);
      return bound > barOf(member);
    });
  }

  /** A sender that needed a search likely has neighbours that would too, so the forwarder nearest to it becomes a hub. */
  #search(sender: number): Float64Array {
    const { links, members, senders, hopDelay } = this.#terms;
    const distance = this.#distances(links, sender);
    if (this.#hubs.length === MOST_HUBS || senders.length <= FEW_SENDERS) return distance;
    const reach = (v: number): number => distance[v] + hopDelay[v];
    let node = sender;
    for (let v = 0; v < links.size; v++) if (reach(v) < reach(node)) node = v;
    if (reach(node) === Infinity || this.#hubs.some((hub) => hub.node === node)) return distance;
    const from = node === sender ? distance : this.#distances(links, node);
    const to = links.isSymmetric ? from : this.#distances(links.reversed, node);
    const longest = members.reduce((most, member) => Math.max(most, from[member]), 0);
    this.#hubs.push({ node, from, to, longest });
    return distance;
  }

  #distances(graph: Graph, source: number): Float64Array {
    const weights = this.#passing.get(graph) ?? this.#passingWeights(graph);
    this.#setArcsFrom(source, graph, weights, 0);
    const { distance } = new Search(graph, weights).addSource(source).finish();
    this.#setArcsFrom(source, graph, weights, this.#passage(source));
    return distance;
  }

  #passingWeights(graph: Graph): Float64Array {
    const weights = floats(graph.to.length);
    for (let u = 0; u < graph.size; u++) this.#setArcsFrom(u, graph, weights, this.#passage(u));
    this.#passing.set(graph, weights);
    return weights;
  }

  #setArcsFrom(node: number, graph: Graph, weights: Float64Array, extra: number): void {
    for (let arc = graph.start[node]; arc < graph.start[node + 1]; arc++)
      weights[arc] = this.#weight(graph, arc) + extra;
  }

  #weight({ delay }: Graph, arc: number): number {
    return this.#countsHops && delay[arc] < Infinity ? 1 : delay[arc];
  }

  #passage(node: number): number {
    const delay = this.#terms.hopDelay[node];
    return this.#countsHops && delay < Infinity ? 0 : delay;
  }
}

/** The farthest of the members that have a route, or −1. */
function farthestOf(members: readonly number[], distance: Float64Array): number {
  let farthest = -1;
  for (const v of members)
    if (distance[v] < Infinity && (farthest < 0 || distance[v] > distance[farthest])) farthest = v;
  return farthest;
}
