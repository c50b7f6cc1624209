import { grownLength, NO_FLOATS } from '../graph/arrays.js';
import { roughOrder } from '../kernels/rough-order.js';
import type { ArcList, View } from './view.js';

/** An entry is three numbers: the source of an arc, the arc's weight, and its delay. */
export const ENTRY = 3;

/**
 * For each node of a view, its lightest few arcs in from forwarders, lightest first. A node's list is made when it
 * is first needed, and follows the forwarders that come and go.
 */
export class Nearby {
  /** Whether an arc's weight is its delay, and not its cost. */
  readonly isByDelay: boolean;
  /** All lists. Any call may replace this array. */
  entries = NO_FLOATS;
  /** Where the list that was last asked for ends. */
  end = 0;
  readonly #view: View;
  readonly #maxLength: number;
  /** By node: where its list starts, ends and may end. The end is −1 until the list is made. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #limits: number[] = [];
  /** By node: whether its list has all of its arcs. */
  readonly #isComplete: boolean[] = [];
  #used = 0;

  constructor(view: View, isByDelay: boolean, maxLength: number) {
    this.#view = view;
    this.isByDelay = isByDelay;
    this.#maxLength = maxLength;
  }

  /** Returns where a node's list starts in `entries`. */
  list(node: number): number {
    if (node >= this.#ends.length || this.#ends[node] < 0) this.#make(node);
    this.end = this.#ends[node];
    return this.#starts[node];
  }

  /** The number of arcs in the list of a node, which must have been made. */
  lengthOf(node: number): number {
    return (this.#ends[node] - this.#starts[node]) / ENTRY;
  }

  /** Whether the list of a node, which must have been made, leaves out some arcs. */
  hasMore(node: number): boolean {
    return !this.#isComplete[node];
  }

  /** Takes in a forwarder that the view has gained, with its arcs out. */
  addSource(source: number, arcs: ArcList): void {
    const { entries } = this;
    const ends = this.#ends;
    const weights = this.isByDelay ? arcs.delay : arcs.cost;
    for (let i = 0; i < arcs.count; i++) {
      const node = arcs.nodes[i];
      if (node >= ends.length || ends[node] < 0) continue;
      const isComplete = this.#isComplete[node];
      if (!isComplete && weights[i] > entries[ends[node] - ENTRY + 1]) continue;
      const hasOutgrown =
        ends[node] === this.#limits[node] &&
        ends[node] - this.#starts[node] < ENTRY * this.#maxLength;
      if (hasOutgrown) ends[node] = -1;
      else this.#insert(node, source, weights[i], arcs.delay[i]);
    }
  }

  /** Strikes a forwarder that the view has lost from all lists. */
  removeSource(source: number): void {
    const { entries } = this;
    const starts = this.#starts;
    const ends = this.#ends;
    for (let node = 0; node < ends.length; node++) {
      const end = ends[node];
      let at = starts[node];
      while (at < end && entries[at] !== source) at += ENTRY;
      if (at >= end) continue;
      ends[node] -= ENTRY;
      for (; at < end - ENTRY; at++) entries[at] = entries[at + ENTRY];
      const isShort = 2 * (ends[node] - starts[node]) < ENTRY * this.#maxLength;
      if (isShort && !this.#isComplete[node]) ends[node] = -1;
    }
  }

  /** Drops a node's list, after one of its arcs has changed. */
  forget(node: number): void {
    if (node < this.#ends.length) this.#ends[node] = -1;
  }

  forgetAll(): void {
    this.#ends.fill(-1);
  }

  #make(node: number): void {
    const { count, nodes, delay, cost } = this.#view.arcsInto(node);
    while (this.#ends.length <= node) {
      this.#starts.push(0);
      this.#ends.push(-1);
      this.#limits.push(0);
      this.#isComplete.push(false);
    }
    const room = this.#limits[node] - this.#starts[node];
    const needed = ENTRY * Math.min(this.#maxLength, count);
    if (room < needed) {
      const length = Math.min(ENTRY * this.#maxLength, Math.max(needed, 2 * room));
      this.#reserve(length);
      this.#starts[node] = this.#used;
      this.#used += length;
      this.#limits[node] = this.#used;
    }
    this.#ends[node] = this.#starts[node];
    this.#isComplete[node] = true;
    const weights = this.isByDelay ? delay : cost;
    const order = roughOrder(weights, count);
    for (let i = 0; i < count; i++) {
      const arc = order[i];
      const isTooHeavy =
        i > this.#maxLength && weights[arc] > this.entries[this.#ends[node] - ENTRY + 1];
      if (!isTooHeavy) this.#insert(node, nodes[arc], weights[arc], delay[arc]);
    }
  }

  /** Puts an arc into a node's list, if it is light enough. A full list drops its last. */
  #insert(node: number, source: number, weight: number, delay: number): void {
    const { entries } = this;
    const start = this.#starts[node];
    let at = this.#ends[node];
    const isFull = at === this.#limits[node];
    if (isFull) this.#isComplete[node] = false;
    if (!this.#isComplete[node] && isBefore(entries, at - ENTRY, source, weight)) return;
    if (isFull) at -= ENTRY;
    else this.#ends[node] += ENTRY;
    for (; at > start && !isBefore(entries, at - ENTRY, source, weight); at -= ENTRY) {
      entries[at] = entries[at - ENTRY];
      entries[at + 1] = entries[at + 1 - ENTRY];
      entries[at + 2] = entries[at + 2 - ENTRY];
    }
    entries[at] = source;
    entries[at + 1] = weight;
    entries[at + 2] = delay;
  }

  /** Makes sure that `length` numbers are free after the lists. */
  #reserve(length: number): void {
    const old = this.entries;
    if (this.#used + length <= old.length) return;
    this.entries = new Float64Array(grownLength(old.length, 2 * (this.#used + length)));
    this.entries.set(old.subarray(0, this.#used));
  }
}

/** Whether an entry ranks before an arc: by weight, and then by source. */
function isBefore(entries: Float64Array, at: number, source: number, weight: number): boolean {
  return entries[at + 1] < weight || (entries[at + 1] === weight && entries[at] < source);
}
