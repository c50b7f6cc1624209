import { Heap } from 'mnemonist';
import { flags, floats, ints } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';

/** Visits each parent that a leaf could take, with the weight of that choice. */
export type LeafChoices = (leaf: number, visit: (parent: number, weight: number) => void) => void;

/** A leaf's way out of its parent, for `extra` more weight. */
interface Exit {
  readonly leaf: number;
  readonly extra: number;
}

/**
 * Gives leaves a parent each, no node more than its room, at the least total weight. Successive
 * shortest paths: a full parent has a price, and a newcomer may push a chain of others on.
 */
export class Assignment {
  readonly #choices: LeafChoices;
  readonly #residentsOf: (parent: number) => number[];
  readonly #room: Float64Array;
  readonly #parents: Int32Array;
  readonly #price: Float64Array;
  /** By parent: leaves that moved in since its exits were last listed. */
  readonly #arrivals = new Map<number, number[]>();
  /** By parent and by where they lead: its leaves' exits, the lightest on top. Some may have left. */
  readonly #exits = new Map<number, Map<number, Heap<Exit>>>();
  /** Set for a parent from which no chain leads to room. */
  readonly #isSaturated: Uint8Array;
  readonly #open: NodeHeap;
  readonly #distance: Float64Array;
  /** For each parent on a chain, the leaf that would move in. */
  readonly #mover: Int32Array;

  /**
   * Writes to `room` and `parents`. `residentsOf` lists the leaves that a parent has from the start. They move only
   * to make room, so the total is the least only if there are none.
   */
  constructor(
    choices: LeafChoices,
    room: Float64Array,
    parents: Int32Array,
    residentsOf: (parent: number) => number[] = () => [],
  ) {
    const size = room.length;
    this.#choices = choices;
    this.#residentsOf = residentsOf;
    this.#room = room;
    this.#parents = parents;
    this.#price = floats(size);
    this.#isSaturated = flags(size);
    this.#open = new NodeHeap(size);
    this.#distance = floats(size).fill(Infinity);
    this.#mover = ints(size);
  }

  /** Returns false, and moves nobody, if the newcomer does not fit in any way beside the leaves so far. */
  add(newcomer: number): boolean {
    const parents = this.#parents;
    const price = this.#price;
    const open = this.#open;
    const distance = this.#distance;
    const reached: number[] = [];
    let settled = -Infinity;
    const offer = (leaf: number, v: number, weight: number): void => {
      // Rounding must not reopen a parent that is settled.
      const through = Math.max(settled, weight + price[v]);
      if (through >= distance[v] || this.#isSaturated[v]) return;
      if (distance[v] === Infinity) reached.push(v);
      distance[v] = through;
      this.#mover[v] = leaf;
      open.push(v, through);
    };
    this.#choices(newcomer, (v, weight) => offer(newcomer, v, weight));
    while (open.size > 0) {
      const u = open.pop();
      settled = distance[u];
      if (this.#room[u] > 0) {
        this.#shiftInto(u);
        break;
      }
      for (const [v, exits] of this.#exitsOf(u)) {
        let exit = exits.peek();
        for (; exit && parents[exit.leaf] !== u; exit = exits.peek()) exits.pop();
        if (exit) offer(exit.leaf, v, settled - price[u] + exit.extra);
      }
    }
    for (const v of reached) {
      price[v] += Math.max(0, settled - distance[v]);
      distance[v] = Infinity;
      if (parents[newcomer] < 0) this.#isSaturated[v] = 1;
    }
    open.clear();
    return parents[newcomer] >= 0;
  }

  #shiftInto(free: number): void {
    this.#room[free]--;
    for (let v = free; v >= 0; ) {
      const leaf = this.#mover[v];
      const from = this.#parents[leaf];
      this.#parents[leaf] = v;
      this.#arrivalsAt(v).push(leaf);
      v = from;
    }
  }

  #arrivalsAt(parent: number): number[] {
    const leaves = this.#arrivals.get(parent) ?? [];
    this.#arrivals.set(parent, leaves);
    return leaves;
  }

  #exitsOf(parent: number): Map<number, Heap<Exit>> {
    const known = this.#exits.get(parent);
    const exits = known ?? new Map<number, Heap<Exit>>();
    const arrivals = this.#arrivalsAt(parent).splice(0);
    this.#exits.set(parent, exits);
    const targets: number[] = [];
    const weights: number[] = [];
    let count = 0;
    const note = (v: number, weight: number): void => {
      targets[count] = v;
      weights[count++] = weight;
    };
    for (const leaf of known ? arrivals : arrivals.concat(this.#residentsOf(parent))) {
      count = 0;
      this.#choices(leaf, note);
      const present = weights[targets.indexOf(parent)];
      for (let i = 0; i < count; i++) {
        if (targets[i] === parent) continue;
        const heap = exits.get(targets[i]) ?? new Heap(byExtra);
        if (heap.push({ leaf, extra: weights[i] - present }) === 1) exits.set(targets[i], heap);
      }
    }
    return exits;
  }
}

function byExtra(a: Exit, b: Exit): number {
  return a.extra - b.extra;
}
