import { optionFor } from '../../trees/problem/options.js';
import type { Context } from '../forest/context.js';
import type { GroupTree } from '../forest/group-tree.js';
import { Ledger } from '../forest/ledger.js';
import { NO_NODE } from '../forest/scope.js';
import { copiesAt, copiesOfLeaf } from './copies.js';

/** What one tree takes. Nodes are indices in the network. */
interface Booking {
  /** Its nodes, and what each of them sends. */
  readonly nodes: number[];
  readonly loads: number[];
  /** The ends of its edges, but for those to homed leaves. */
  readonly edges: number[];
  readonly cost: number;
  readonly totalDelay: number;
  readonly bill: number;
  /** The servers that had no room for it when it was planned. */
  readonly fullServers: number[];
}

/** A sum of rates may pass a capacity by this share, which is rounding. */
export const ROUNDING = 1e-12;
/** Room for this many copies and connections is worth planning a tree again for. */
const PLENTY = 2;
const NO_TREES: ReadonlySet<GroupTree> = new Set();

/**
 * What the trees take of each node's capacity and connections, at this moment of a call. A tree is released while it is
 * planned, and then booked again. Every change goes into the journal.
 */
export class Usage {
  readonly connections = new Ledger();
  /** The nodes that have been given more in this call, and so may be past a limit. */
  readonly suspects = new Set<number>();
  /** Over all trees: the edges, their costs, their delays, and the costs times the rates. */
  readonly totals = { edges: 0, cost: 0, delay: 0, bill: 0 };
  readonly #bookings = new Map<GroupTree, Booking>();
  /** By node: what it sends, and the trees that it is in. */
  readonly #loads: number[] = [];
  readonly #trees: (Set<GroupTree> | undefined)[] = [];
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The trees that have any edge. */
  get treeCount(): number {
    return this.#bookings.size;
  }

  treesAt(node: number): ReadonlySet<GroupTree> {
    return (node < this.#trees.length && this.#trees[node]) || NO_TREES;
  }

  /** The trees in which two nodes are neighbours. */
  treesOn(a: number, b: number): GroupTree[] {
    const fewer = this.treesAt(a).size < this.treesAt(b).size ? a : b;
    return [...this.treesAt(fewer)].filter(({ scope, live: { parent } }) => {
      const [u, v] = [scope.slotOf(a), scope.slotOf(b)];
      return u >= 0 && v >= 0 && (parent[u] === v || parent[v] === u);
    });
  }

  /** A node's neighbours, first those whose link the fewest trees use. */
  neighboursByUse(node: number): number[] {
    const { connections } = this;
    return [...connections.neighbours(node)].sort(
      (a, b) => connections.edgesBetween(node, a) - connections.edgesBetween(node, b) || a - b,
    );
  }

  /** The mean delay or cost of the edges of all trees, which is the unit of prices. */
  meanEdge(isByDelay: boolean): number {
    const { edges, cost, delay } = this.totals;
    return edges > 0 ? Math.max(0, isByDelay ? delay : cost) / edges : 0;
  }

  loadOf(node: number): number {
    return node < this.#loads.length ? this.#loads[node] : 0;
  }

  capacityOf(node: number): number {
    const { settings, network } = this.#context;
    return optionFor(settings, 'capacity', network.idOf(node));
  }

  maxConnectionsOf(node: number): number {
    const { settings, network } = this.#context;
    return optionFor(settings, 'maxConnections', network.idOf(node));
  }

  /** A node's spare capacity. Like its spare connections, it is negative past the limit. */
  spareCapacity(node: number): number {
    return this.capacityOf(node) * (1 + ROUNDING) - this.loadOf(node);
  }

  spareConnections(node: number): number {
    return this.maxConnectionsOf(node) - this.connections.connectionCount(node);
  }

  isOverloaded(node: number): boolean {
    return this.spareCapacity(node) < 0 || this.spareConnections(node) < 0;
  }

  /** The nodes that are past a limit. */
  overloaded(): number[] {
    return [...this.suspects].filter((node) => this.isOverloaded(node));
  }

  /** Has every node checked against its limits, which after a restore may be lower than they were. */
  suspectAll(): void {
    for (const id of this.#context.network.nodes())
      this.suspects.add(this.#context.network.indexOf(id));
  }

  release(tree: GroupTree): void {
    this.#replace(tree, undefined);
  }

  book(tree: GroupTree): void {
    const { live, scope, leaves, senders } = tree;
    const { rate, capacity } = tree.context.settings;
    const booking: Booking = {
      nodes: [],
      loads: [],
      edges: [],
      cost: live.cost,
      totalDelay: live.totalDelay,
      fullServers: [],
      bill: rate * (live.cost + (live.pairs?.extraCost ?? 0)),
    };
    const { nodes } = scope.view;
    for (const v of scope.root < 0 ? [] : live.subtree(scope.root)) {
      booking.nodes.push(nodes[v]);
      booking.loads.push(rate * copiesAt(tree, v));
      if (v !== scope.root) booking.edges.push(nodes[live.parent[v]], nodes[v]);
    }
    for (const leaf of senders && leaves && capacity !== undefined ? leaves.present() : []) {
      if (leaf.node === scope.rootNode || this.capacityOf(leaf.node) === Infinity) continue;
      booking.nodes.push(leaf.node);
      booking.loads.push(rate * copiesOfLeaf(tree, leaf));
    }
    for (const node of booking.nodes) this.suspects.add(node);
    const isIdle = booking.edges.length === 0 && !leaves?.size;
    this.#replace(tree, isIdle ? undefined : booking);
    for (const server of this.#context.servers)
      if (!this.#hasRoom(server, rate, 1)) booking.fullServers.push(server);
  }

  /** Whether a server that was full when a tree was planned now has plenty of room for it. */
  hasRegainedRoom(tree: GroupTree): boolean {
    const { rate } = tree.context.settings;
    const regains = (server: number): boolean =>
      this.#context.servers.has(server) && this.#hasRoom(server, rate, PLENTY);
    return this.#bookings.get(tree)?.fullServers.some(regains) ?? false;
  }

  /** Whether some server was full when a tree was planned. */
  isCrowdedOut(tree: GroupTree): boolean {
    return (this.#bookings.get(tree)?.fullServers.length ?? 0) > 0;
  }

  #hasRoom(node: number, rate: number, copies: number): boolean {
    return this.spareCapacity(node) >= copies * rate && this.spareConnections(node) >= copies;
  }

  /** Books a homed leaf's one connection, which all its groups share. Either home may be `NO_NODE`. */
  moveLeaf(leaf: number, from: number, to: number): void {
    const move = (former: number, next: number): void => {
      if (former !== NO_NODE) this.connections.remove(former, leaf);
      if (next !== NO_NODE) this.connections.add(next, leaf);
    };
    this.#context.journal.record(() => move(to, from));
    move(from, to);
    if (to !== NO_NODE) this.suspects.add(to).add(leaf);
  }

  #replace(tree: GroupTree, booking: Booking | undefined): void {
    const former = this.#bookings.get(tree);
    if (former === booking) return;
    this.#context.journal.record(() => this.#swap(tree, booking, former));
    this.#swap(tree, former, booking);
  }

  #swap(tree: GroupTree, from: Booking | undefined, to: Booking | undefined): void {
    if (from) this.#count(tree, from, -1);
    if (to) this.#count(tree, to, 1);
    if (to) this.#bookings.set(tree, to);
    else this.#bookings.delete(tree);
  }

  #count(tree: GroupTree, booking: Booking, sign: 1 | -1): void {
    const { nodes, loads, edges, cost, totalDelay, bill } = booking;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      while (this.#loads.length <= node) {
        this.#loads.push(0);
        this.#trees.push(undefined);
      }
      this.#trees[node] ??= new Set();
      const trees = this.#trees[node];
      if (sign > 0) trees.add(tree);
      else trees.delete(tree);
      const load = this.#loads[node] + sign * loads[i];
      // What is left after adding and subtracting the same rates is rounding.
      this.#loads[node] = trees.size > 0 && load > ROUNDING * loads[i] ? load : 0;
    }
    for (let i = 0; i < edges.length; i += 2) {
      if (sign > 0) this.connections.add(edges[i], edges[i + 1]);
      else this.connections.remove(edges[i], edges[i + 1]);
    }
    this.totals.edges += (sign * edges.length) / 2;
    this.totals.cost += sign * cost;
    this.totals.bill += sign * bill;
    this.totals.delay += sign * totalDelay;
  }
}
