import { Heap } from 'mnemonist';
import { floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';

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
  readonly #graph: Graph;
  readonly #weights: Float64Array;
  readonly #room: Float64Array;
  readonly #parents: Int32Array;
  readonly #price: Float64Array;
  /** By parent: leaves that moved in since its exits were last listed. */
  readonly #arrivals: number[][] = [];
  /** By parent and by where they lead: its leaves' exits, the lightest on top. Some may have left. */
  readonly #exits: Map<number, Heap<Exit>>[] = [];
  readonly #open: NodeHeap;
  readonly #distance: Float64Array;
  /** For each parent on a chain, the leaf that would move in. */
  readonly #mover: Int32Array;

  /** `weights` is by arc from a leaf, and infinite for one not to be used. Writes to `room` and `parents`. */
  constructor(graph: Graph, weights: Float64Array, room: Float64Array, parents: Int32Array) {
    this.#graph = graph;
    this.#weights = weights;
    this.#room = room;
    this.#parents = parents;
    this.#price = floats(graph.size);
    this.#open = new NodeHeap(graph.size);
    this.#distance = floats(graph.size).fill(Infinity);
    this.#mover = ints(graph.size);
  }

  /** Returns false if the leaves so far do not fit in any way. */
  add(newcomer: number): boolean {
    const { start, to } = this.#graph;
    const parents = this.#parents;
    const price = this.#price;
    const open = this.#open;
    const distance = this.#distance;
    const reached: number[] = [];
    let floor = -Infinity;
    const offer = (leaf: number, v: number, weight: number): void => {
      // Rounding must not reopen a parent that is settled.
      const through = Math.max(floor, weight + price[v]);
      if (through >= distance[v]) return;
      if (distance[v] === Infinity) reached.push(v);
      distance[v] = through;
      this.#mover[v] = leaf;
      open.push(v, through);
    };
    for (let arc = start[newcomer]; arc < start[newcomer + 1]; arc++) {
      offer(newcomer, to[arc], this.#weights[arc]);
    }
    while (open.size > 0) {
      const u = open.pop();
      floor = distance[u];
      if (this.#room[u] > 0) {
        this.#shiftInto(u);
        break;
      }
      for (const [v, exits] of this.#exitsOf(u)) {
        let exit = exits.peek();
        for (; exit && parents[exit.leaf] !== u; exit = exits.peek()) exits.pop();
        if (exit) offer(exit.leaf, v, floor - price[u] + exit.extra);
      }
    }
    for (const v of reached) {
      price[v] += Math.max(0, floor - distance[v]);
      distance[v] = Infinity;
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
      this.#arrivals[v] ??= [];
      this.#arrivals[v].push(leaf);
      v = from;
    }
  }

  #exitsOf(parent: number): Map<number, Heap<Exit>> {
    const graph = this.#graph;
    const weights = this.#weights;
    this.#exits[parent] ??= new Map();
    const exits = this.#exits[parent];
    for (const leaf of this.#arrivals[parent]?.splice(0) ?? []) {
      const present = weights[graph.arc(leaf, parent)];
      for (let arc = graph.start[leaf]; arc < graph.start[leaf + 1]; arc++) {
        const v = graph.to[arc];
        if (v === parent || weights[arc] === Infinity) continue;
        if (!exits.has(v)) exits.set(v, new Heap(byExtra));
        exits.get(v)?.push({ leaf, extra: weights[arc] - present });
      }
    }
    return exits;
  }
}

function byExtra(a: Exit, b: Exit): number {
  return a.extra - b.extra;
}
