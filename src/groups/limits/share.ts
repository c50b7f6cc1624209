import type { NetworkView } from '../../network/views/network-view.js';
import { Sharing, type Tolls } from '../../trees/live/sharing.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { Ledger } from '../forest/ledger.js';
import { attachedSenders, neighbourCount, ownShare } from './copies.js';
import { ROUNDING, type Usage } from './usage.js';

// Prices are in units of the mean edge of all trees.
/** The price of one copy that a node sends: `full` when its capacity is used up, and less by this power of its fullness. */
const COPY_PRICE = { full: 0.5, power: 3 } as const;
/** The price of each end of a link that no other tree holds open, which grows in the same way with the node's connections. */
const CONNECTION_PRICE = { full: 0.5, power: 2 } as const;
/** The price of a link that was not open before the call. */
const OPENING_PRICE = 0.2;

/** A link that another tree holds open, one that only was open before the call, and any other. */
const Link = { HELD: 0, ESTABLISHED: 1, NEW: 2 } as const;
/** The size of the cache of pairs. It must be a power of two. */
const KNOWN_PAIRS = 2048;

/** What it counts for against a budget to learn what the others have left of one node, and to book it afterwards. */
export const STEPS_PER_NODE = 100;

/** How one planning departs from the limits and the prices as they are. */
export interface Terms {
  /** A node may send this many copies beyond what it has left, and open this many connections, unless it is `stuck`. */
  readonly extraCopies?: number;
  readonly extraConnections?: number;
  readonly stuck?: ReadonlySet<number>;
  /** Whether the tree may go on sending what it does from nodes that are past their capacity. */
  readonly keepsCopies?: boolean;
  /** A node that must send one copy less than it does. */
  readonly sendingLess?: number;
  /** Two nodes whose link counts as closed. */
  readonly closing?: readonly [a: number, b: number];
  /** By node, the price of a copy, in place of the one that its fullness gives. */
  readonly copyPrices?: ReadonlyMap<number, number> | undefined;
}

/** What the other trees leave to the one that is being planned: limits and prices, by its slots. */
export class Share implements Tolls {
  opens = false;
  readonly maxOpened: number[] = [];
  readonly #spareCopies: number[] = [];
  readonly #leastDegree: number[] = [];
  readonly #copyPrice: number[] = [];
  readonly #connectionPrice: number[] = [];
  #openingPrice = 0;
  #limitsConnections = false;
  #closing: Terms['closing'];
  #view!: NetworkView;
  /** Each entry is four times a pair's number plus its `Link`, or −1. */
  readonly #knownPairs = new Int32Array(KNOWN_PAIRS);
  /** The senders that are expected to be in the tree. The fewer they are, the more each of them sends. */
  #senderCount: number | undefined;
  #tree!: GroupTree;
  readonly #sharing = new Sharing(this);
  readonly #usage: Usage;
  /** The connections before the call. */
  readonly #established: Ledger;

  constructor(usage: Usage, established: Ledger) {
    this.#usage = usage;
    this.#established = established;
  }

  /** Lets `plan` change a tree within these terms. `mend` must bring the tree within its goal's limits. */
  lend(tree: GroupTree, terms: Terms, plan: () => void, mend: () => void): void {
    const { live } = tree;
    this.#usage.release(tree);
    live.fitView();
    this.#measure(tree, terms);
    if (this.#sharing.opened.length < live.parent.length) this.#sharing.grow(live.parent.length);
    tree.sharedDegreeAt = (slot) => this.#degreeAt(slot);
    live.sharing = this.#sharing;
    live.isStale = true;
    try {
      plan();
      for (let fewest = Infinity; tree.scope.root >= 0 && attachedSenders(tree) < fewest; ) {
        fewest = this.#senderCount = attachedSenders(tree);
        if (!this.#isExceeded()) break;
        mend();
      }
    } finally {
      tree.sharedDegreeAt = live.sharing = undefined;
      live.isStale = true;
    }
    this.#usage.book(tree);
  }

  priceOf(parent: number, child: number): number {
    const price = this.#copyPrice[parent];
    if (!this.#limitsConnections) return price;
    const link = this.#linkBetween(parent, child);
    this.opens = link !== Link.HELD;
    if (!this.opens) return price;
    const opening = link === Link.NEW ? this.#openingPrice : 0;
    return price + opening + this.#connectionPrice[parent] + this.#connectionPrice[child];
  }

  /** A search asks about the same few pairs again and again, so the last answers are kept. */
  #linkBetween(u: number, v: number): number {
    const pair = u < v ? u * this.#view.size + v : v * this.#view.size + u;
    const at = pair & (KNOWN_PAIRS - 1);
    const known = this.#knownPairs[at];
    if (known >> 2 === pair) return known & 3;
    const [a, b] = [this.#view.nodes[u], this.#view.nodes[v]];
    const isClosing = this.#closing?.includes(a) && this.#closing.includes(b);
    const link =
      this.#usage.connections.edgesBetween(a, b) > 0 && !isClosing
        ? Link.HELD
        : this.#established.edgesBetween(a, b) > 0
          ? Link.ESTABLISHED
          : Link.NEW;
    this.#knownPairs[at] = (pair << 2) | link;
    return link;
  }

  #degreeAt(slot: number): number {
    const tree = this.#tree;
    this.#senderCount ??= this.#expectedSenders();
    if (this.#senderCount === 0) return Infinity;
    const copies = this.#spareCopies[slot] - ownShare(tree, slot, this.#senderCount);
    return Math.max(this.#leastDegree[slot], Math.floor(copies + 1));
  }

  #expectedSenders(): number {
    const { senders, scope } = this.#tree;
    const { distance } = scope.fastest;
    return (
      senders?.count.reduce((sum, count, v) => (distance[v] < Infinity ? sum + count : sum), 0) ?? 1
    );
  }

  #isExceeded(): boolean {
    const tree = this.#tree;
    for (let v = 0; v < tree.slotCount; v++) {
      const neighbours = neighbourCount(tree, v);
      if (neighbours > 0 && (neighbours > this.#degreeAt(v) || !this.#sharing.hasRoom(v, 0)))
        return true;
    }
    return false;
  }

  #measure(tree: GroupTree, terms: Terms): void {
    const usage = this.#usage;
    const { stuck, keepsCopies, sendingLess, copyPrices } = terms;
    const { view, nearby } = tree.scope;
    const { rate, maxConnections } = tree.context.settings;
    const unit = usage.meanEdge(nearby.isByDelay);
    this.#tree = tree;
    this.#view = view;
    if (maxConnections !== undefined) this.#knownPairs.fill(-1);
    this.#senderCount = undefined;
    this.#closing = terms.closing;
    this.#limitsConnections = maxConnections !== undefined;
    this.#openingPrice = OPENING_PRICE * unit;
    this.opens = false;
    for (let v = 0; v < view.size; v++) {
      const node = view.nodes[v];
      const isPresent = view.roles[v] !== undefined;
      const capacity = isPresent ? usage.capacityOf(node) : 0;
      const limit = isPresent ? usage.maxConnectionsOf(node) : 0;
      const connections = usage.connections.connectionCount(node);
      const load = usage.loadOf(node);
      const { extraCopies = 0, extraConnections = 0 } = stuck?.has(node) ? {} : terms;
      const spare = Math.max(0, capacity - load) + extraCopies * rate;
      this.#spareCopies[v] = (Math.min(capacity, spare) + ROUNDING * capacity) / rate;
      const kept = neighbourCount(tree, v) - Number(node === sendingLess);
      this.#leastDegree[v] = keepsCopies ? kept : 0;
      if (node === sendingLess) this.#spareCopies[v] = 0;
      this.maxOpened[v] = Math.min(limit, Math.max(0, limit - connections) + extraConnections);
      this.#copyPrice[v] = copyPrices
        ? (copyPrices.get(node) ?? 0)
        : unit * priceAt(COPY_PRICE, (load + rate) / capacity);
      this.#connectionPrice[v] = unit * priceAt(CONNECTION_PRICE, (connections + 1) / limit);
    }
  }
}

function priceAt({ full, power }: { full: number; power: number }, fullness: number): number {
  return fullness < 1 ? full * fullness ** power : full;
}
