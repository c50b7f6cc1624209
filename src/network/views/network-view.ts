import type { Graph } from '../graph/graph.js';
import type { Adjacency } from '../model/adjacency.js';
import type { Network } from '../model/network.js';
import { ARCS, type ArcList, type View } from './view.js';

/** What a node does in a view. */
export interface Role {
  readonly canForward: boolean;
  readonly rent: number;
  readonly hopDelay: number;
}

/** Finding a neighbour's slot takes about as long as looking up this many arcs. */
const SLOT_LOOKUP_COST = 3;

/**
 * Some nodes of a network, whose links it reads from the network itself. A node has a **slot**, a small number that
 * stays the same while it is in the view. A node that is removed keeps its slot until that is released.
 */
export class NetworkView implements View {
  size = 0;
  delay = Infinity;
  cost = Infinity;
  /** By slot: the node's index in the network, and its role, which is undefined once it is removed. */
  readonly nodes: number[] = [];
  readonly roles: (Role | undefined)[] = [];
  /** Each slot's hop delay, copied from its role. */
  readonly hopDelay: number[] = [];
  readonly rent: number[] = [];
  protected readonly network: Network;
  /** The slots of the nodes that may forward, and of all nodes. */
  protected readonly forwarders: number[] = [];
  protected readonly present: number[] = [];
  readonly #adjacency: Adjacency;
  readonly #slots = new Map<number, number>();
  readonly #freeSlots: number[] = [];
  /** Whether any node has ever had a rent or a hop delay. */
  #hasCharges = false;
  readonly #isTwoWay: boolean;

  /** With `isTwoWay` it has only the links that exist in both directions. */
  constructor(network: Network, isTwoWay = false) {
    this.network = network;
    this.#isTwoWay = isTwoWay;
    this.#adjacency = network.adjacency;
  }

  /** A node's slot, or −1. */
  slotOf(node: number): number {
    return this.#slots.get(node) ?? -1;
  }

  idAt(slot: number): string {
    return this.network.idOf(this.nodes[slot]);
  }

  /** Gives a node a slot, as yet without a role. */
  reserve(node: number): number {
    const slot = this.#freeSlots.pop() ?? this.size++;
    this.nodes[slot] = node;
    this.roles[slot] = undefined;
    this.hopDelay[slot] = this.rent[slot] = 0;
    this.#slots.set(node, slot);
    return slot;
  }

  /** Frees the slot of a node that has no role. */
  release(slot: number): void {
    this.#slots.delete(this.nodes[slot]);
    this.#freeSlots.push(slot);
  }

  /** Puts a node into the view, gives it another role, or with undefined removes it. */
  setRole(slot: number, role: Role | undefined): void {
    const old = this.roles[slot];
    setListed(this.present, slot, old !== undefined, role !== undefined);
    setListed(this.forwarders, slot, old?.canForward ?? false, role?.canForward ?? false);
    this.roles[slot] = role;
    this.hopDelay[slot] = role?.hopDelay ?? 0;
    this.rent[slot] = role?.rent ?? 0;
    this.#hasCharges ||= this.hopDelay[slot] + this.rent[slot] > 0;
  }

  /** Takes over another view's nodes, in the same slots. This one must be empty. */
  copy(other: NetworkView): void {
    for (const node of other.nodes) this.reserve(node);
    this.#slots.clear();
    for (const [node, slot] of other.#slots) this.#slots.set(node, slot);
    for (const slot of other.#freeSlots) this.#freeSlots.push(slot);
    for (const slot of other.present) this.setRole(slot, other.roles[slot]);
  }

  read(from: number, to: number): boolean {
    const adjacency = this.#adjacency;
    const arc = adjacency.findWeights(this.nodes[from], this.nodes[to]);
    if (arc < 0 || (adjacency.isDirected && !this.#leadsOn(from, to))) return false;
    this.delay = adjacency.delay[arc] + this.hopDelay[from];
    this.cost = adjacency.cost[arc] + this.rent[to];
    return true;
  }

  arcsInto(slot: number): ArcList {
    return this.#arcsOf(slot, this.#linkedTo(slot, this.forwarders, true), true);
  }

  /** The arcs out of a node, to any other. The next such call, on any view, overwrites them. */
  arcsFrom(slot: number): ArcList {
    return this.#arcsOf(slot, this.#linkedTo(slot, this.present, false), false);
  }

  /** A copy of the links among some slots, without rent and hop delays, for an algorithm that builds a whole tree. */
  toGraph(forwarders: readonly number[], leaves: readonly number[]): Graph {
    const nodeAt = (slot: number): number => this.nodes[slot];
    const graph = this.network.subgraph(forwarders.map(nodeAt), leaves.map(nodeAt));
    return this.#isTwoWay ? graph.twoWay : graph;
  }

  /** Whether a link into this slot counts only if it also leads back. */
  protected needsWayBack(_to: number): boolean {
    return this.#isTwoWay;
  }

  #leadsOn(from: number, to: number): boolean {
    const [u, v] = [this.nodes[from], this.nodes[to]];
    const adjacency = this.#adjacency;
    return !!adjacency.get(u, v) && !(this.needsWayBack(to) && !adjacency.get(v, u));
  }

  /** What using a node as a relay costs. */
  rentAt(slot: number): number {
    return this.rent[slot];
  }

  #arcsOf(slot: number, others: readonly number[], isInward: boolean): ArcList {
    const adjacency = this.#adjacency;
    const { nodes } = this;
    const node = nodes[slot];
    const { nodes: ends, delay: delays, cost: costs } = ARCS.reset(others.length);
    const { delay, isDirected } = adjacency;
    const cost = adjacency.hasCosts ? adjacency.cost : delay;
    // A node's own arcs lie side by side, and those into it far apart.
    const readsOwn = !isInward || adjacency.isSymmetric;
    let count = 0;
    for (let i = 0; i < others.length; i++) {
      const other = nodes[others[i]];
      const arc = other < 0 ? -1 : adjacency.find(readsOwn ? node : other, readsOwn ? other : node);
      if (arc < 0) continue;
      if (isDirected && !this.#leadsOn(isInward ? others[i] : slot, isInward ? slot : others[i]))
        continue;
      ends[count] = others[i];
      delays[count] = delay[arc];
      costs[count++] = cost[arc];
    }
    for (let i = 0; this.#hasCharges && i < count; i++) {
      delays[i] += this.hopDelay[isInward ? ends[i] : slot];
      costs[i] += this.rent[isInward ? slot : ends[i]];
    }
    ARCS.count = count;
    return ARCS;
  }

  /** Lists the arcs between a slot and these other ends, by one `read` for each. */
  protected readArcs(others: readonly number[], slot: number, isInward: boolean): ArcList {
    const arcs = ARCS.reset(others.length);
    for (const other of others) {
      if (!(isInward ? this.read(other, slot) : this.read(slot, other))) continue;
      arcs.nodes[arcs.count] = other;
      arcs.delay[arcs.count] = this.delay;
      arcs.cost[arcs.count++] = this.cost;
    }
    return arcs;
  }

  /** All `candidates`, or just the node's neighbours among them if it has far fewer. */
  #linkedTo(slot: number, candidates: number[], onlyForwarders: boolean): number[] {
    const { start, count, to } = this.#adjacency;
    const node = this.nodes[slot];
    if (SLOT_LOOKUP_COST * count[node] >= candidates.length) return candidates;
    const neighbours: number[] = [];
    for (let arc = start[node], end = arc + count[node]; arc < end; arc++) {
      const other = this.slotOf(to[arc]);
      const role = other < 0 ? undefined : this.roles[other];
      if (role && (role.canForward || !onlyForwarders)) neighbours.push(other);
    }
    return neighbours;
  }
}

function setListed(list: number[], slot: number, wasListed: boolean, isListed: boolean): void {
  if (wasListed === isListed) return;
  if (isListed) list.push(slot);
  else {
    list[list.lastIndexOf(slot)] = list[list.length - 1];
    list.pop();
  }
}
