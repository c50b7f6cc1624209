import { firstAtLeast } from '../graph/arrays.js';
import type { Link, LinkInput, LinkPair } from './values.js';

/** The links that one node has lost. */
export interface RemovedLinks {
  readonly neighbours: Int32Array;
  /** Both directions of its link to a neighbour. */
  pairWith(neighbour: number): LinkPair | undefined;
}

/** Up to this many arcs are moved faster by a loop than by four calls of `copyWithin`. */
const FEW_ARCS = 32;

/**
 * The changeable links of a network, in memory proportional to their number.
 *
 * A link is two arcs, one from each end. Node `u` owns `count[u]` arcs from `start[u]` on, ascending
 * by `to`. Where a link exists in one direction only, its other arc weighs Infinity. A run that outgrows its room moves to the end of the arrays.
 */
export class Adjacency {
  start: number[] = [];
  count: number[] = [];
  to = new Int32Array(0);
  delay = new Float64Array(0);
  cost = new Float64Array(0);
  /** Set where the cost was given. Elsewhere it is the delay, and follows it. */
  #isCostGiven = new Uint8Array(0);
  arcs = 0;
  /** The links with a cost that is not their delay, and those whose delay or cost differs by direction. */
  #priced = 0;
  #unevenDelays = 0;
  #unevenCosts = 0;
  #oneWay = 0;
  #room: number[] = [];
  #end = 0;

  /** Makes unlinked nodes, each with room for the given number of arcs. */
  constructor(room: Iterable<number> = []) {
    for (const arcs of room) this.#room[this.addNode()] = arcs;
    this.#repack(0);
  }

  get hasCosts(): boolean {
    return this.#priced > 0;
  }

  get isSymmetric(): boolean {
    return this.#unevenDelays + this.#unevenCosts === 0;
  }

  /** Whether some link exists in one direction only. */
  get isDirected(): boolean {
    return this.#oneWay > 0;
  }

  /** A number that differs when links come to have costs, to differ by direction or to lack one, or cease to. */
  get traits(): number {
    const counts = [this.#priced, this.#unevenDelays, this.#unevenCosts, this.#oneWay];
    return counts.reduce((bits, count) => 2 * bits + Math.sign(count), 0);
  }

  addNode(): number {
    this.start.push(0);
    this.#room.push(0);
    return this.count.push(0) - 1;
  }

  /** The arc from `u` to `v`, or −1. */
  find(u: number, v: number): number {
    const { count } = this;
    // A node that has a link to every other needs no search.
    if (count[u] !== count.length - 1) return this.#search(u, v);
    return u === v ? -1 : this.start[u] + (v < u ? v : v - 1);
  }

  /** An arc with the weights from `u` to `v`, or −1. A relay may have thousands of arcs, so the shorter run is searched if that will do. */
  findWeights(u: number, v: number): number {
    return this.count[v] < this.count[u] && this.isSymmetric ? this.find(v, u) : this.find(u, v);
  }

  /** A copy of the nodes that `u` has a link to. */
  neighbours(u: number): Int32Array {
    return this.to.slice(this.start[u], this.start[u] + this.count[u]);
  }

  /** Writes the weight from `u` to each of the first `count` of `nodes`, or Infinity, from `row` on. */
  copyRow(
    u: number,
    nodes: Int32Array,
    count: number,
    weights: Float64Array,
    out: Float64Array,
    row: number,
  ): void {
    const { to } = this;
    const last = this.start[u] + this.count[u] - 1;
    // Where most pairs are linked, the next arc is mostly as far on as the next node.
    let skew = this.start[u];
    for (let i = 0; i < count; i++) {
      i = copyWhileAligned(nodes, i, count, to, skew, this.start[u], last, weights, out, row);
      if (i === count) break;
      const arc = this.find(u, nodes[i]);
      out[row + i] = arc < 0 ? Infinity : weights[arc];
      skew = arc < 0 ? skew - 1 : arc - nodes[i];
    }
  }

  /** The weights from `u` to `v`, if a link leads that way. */
  get(u: number, v: number): Link | undefined {
    const arc = this.find(u, v);
    return arc < 0 || this.delay[arc] === Infinity
      ? undefined
      : { delay: this.delay[arc], cost: this.cost[arc] };
  }

  /** The weights from `u` to `v` as they were given: without a cost, if that follows the delay. */
  given(u: number, v: number): LinkInput | undefined {
    const arc = this.find(u, v);
    if (arc < 0) return undefined;
    return { delay: this.delay[arc], cost: this.#isCostGiven[arc] ? this.cost[arc] : undefined };
  }

  set(u: number, v: number, there: LinkInput, back: LinkInput): void {
    if (this.find(u, v) >= 0) this.#tally(this.find(u, v), this.find(v, u), -1);
    this.#write(this.#arcFor(u, v), v, there.delay, there.cost);
    this.#write(this.#arcFor(v, u), u, back.delay, back.cost);
    this.#tally(this.find(u, v), this.find(v, u), 1);
  }

  /** Adds a link for which there is room. Links must come in ascending order of `u`, then of `v`, with `u` below `v`. */
  append(
    u: number,
    v: number,
    delay: number,
    cost: number | undefined,
    backDelay: number,
    backCost: number | undefined,
  ): void {
    const there = this.start[u] + this.count[u]++;
    const back = this.start[v] + this.count[v]++;
    this.#write(there, v, delay, cost);
    this.#write(back, u, backDelay, backCost);
    this.arcs += 2;
    this.#tally(there, back, 1);
  }

  delete(u: number, v: number): boolean {
    if (this.find(u, v) < 0) return false;
    this.#tally(this.find(u, v), this.find(v, u), -1);
    this.#deleteArc(u, v);
    this.#deleteArc(v, u);
    return true;
  }

  /** Removes all links of a node. */
  isolate(u: number): RemovedLinks {
    const neighbours = this.neighbours(u);
    // For each link: the delay and the given cost, or NaN, there and back.
    const weights = new Float64Array(4 * neighbours.length);
    for (let i = 0; i < neighbours.length; i++) {
      const there = this.start[u] + i;
      const back = this.find(neighbours[i], u);
      weights[4 * i] = this.delay[there];
      weights[4 * i + 1] = this.#isCostGiven[there] ? this.cost[there] : Number.NaN;
      weights[4 * i + 2] = this.delay[back];
      weights[4 * i + 3] = this.#isCostGiven[back] ? this.cost[back] : Number.NaN;
      this.#tally(there, back, -1);
      this.#move(back, back + 1, this.start[neighbours[i]] + this.count[neighbours[i]]--);
    }
    this.count[u] = 0;
    this.arcs -= 2 * neighbours.length;
    const linkAt = (at: number): LinkInput => ({
      delay: weights[at],
      cost: Number.isNaN(weights[at + 1]) ? undefined : weights[at + 1],
    });
    const pairWith = (v: number): LinkPair | undefined => {
      const i = firstAtLeast(neighbours, v, 0, neighbours.length);
      return neighbours[i] === v ? { there: linkAt(4 * i), back: linkAt(4 * i + 2) } : undefined;
    };
    return { neighbours, pairWith };
  }

  #tally(there: number, back: number, step: number): void {
    const { delay, cost } = this;
    if (cost[there] !== delay[there] || cost[back] !== delay[back]) this.#priced += step;
    if (delay[there] !== delay[back]) this.#unevenDelays += step;
    if (cost[there] !== cost[back]) this.#unevenCosts += step;
    if (delay[there] + delay[back] === Infinity) this.#oneWay += step;
  }

  #search(u: number, v: number): number {
    const arc = this.#position(u, v);
    return arc < this.start[u] + this.count[u] && this.to[arc] === v ? arc : -1;
  }

  /** Where the arc from `u` to `v` is or belongs. */
  #position(u: number, v: number): number {
    const first = this.start[u];
    const count = this.count[u];
    // It lies at most v arcs in, less one for each node that u has no link to. On a complete
    // network that leaves nothing to search.
    const unlinked = this.count.length - count;
    return firstAtLeast(this.to, v, first + Math.max(0, v - unlinked), first + Math.min(v, count));
  }

  /** The arc from `u` to `v`, for which room is made if there is none. */
  #arcFor(u: number, v: number): number {
    const known = this.find(u, v);
    if (known >= 0) return known;
    if (this.count[u] === this.#room[u]) this.#grow(u);
    const arc = this.#position(u, v);
    this.#move(arc + 1, arc, this.start[u] + this.count[u]++);
    this.arcs++;
    return arc;
  }

  #write(arc: number, to: number, delay: number, cost: number | undefined): void {
    this.to[arc] = to;
    this.delay[arc] = delay;
    this.cost[arc] = cost ?? delay;
    this.#isCostGiven[arc] = cost === undefined ? 0 : 1;
  }

  #deleteArc(u: number, v: number): void {
    const arc = this.#position(u, v);
    this.#move(arc, arc + 1, this.start[u] + this.count[u]--);
    this.arcs--;
  }

  #grow(u: number): void {
    const room = Math.max(4, 2 * this.count[u]);
    if (this.#end + room > this.to.length) this.#repack(room + this.arcs + this.count.length);
    this.#move(this.#end, this.start[u], this.start[u] + this.count[u]);
    this.start[u] = this.#end;
    this.#room[u] = room;
    this.#end += room;
  }

  #move(target: number, from: number, until: number): void {
    if (until - from <= FEW_ARCS && target < from) {
      const { to, delay, cost } = this;
      const isCostGiven = this.#isCostGiven;
      for (let arc = from, place = target; arc < until; arc++, place++) {
        to[place] = to[arc];
        delay[place] = delay[arc];
        cost[place] = cost[arc];
        isCostGiven[place] = isCostGiven[arc];
      }
      return;
    }
    if (from === until) return;
    this.to.copyWithin(target, from, until);
    this.delay.copyWithin(target, from, until);
    this.cost.copyWithin(target, from, until);
    this.#isCostGiven.copyWithin(target, from, until);
  }

  /** Copies the runs back to back into new arrays, with `spare` arcs free at the end. */
  #repack(spare: number): void {
    const { start, count, to, delay, cost } = this;
    const isCostGiven = this.#isCostGiven;
    const length = this.#room.reduce((sum, room) => sum + room, spare);
    this.to = new Int32Array(length);
    this.delay = new Float64Array(length);
    this.cost = new Float64Array(length);
    this.#isCostGiven = new Uint8Array(length);
    this.#end = 0;
    for (let u = 0; u < count.length; u++) {
      for (let i = 0; i < count[u]; i++) {
        this.to[this.#end + i] = to[start[u] + i];
        this.delay[this.#end + i] = delay[start[u] + i];
        this.cost[this.#end + i] = cost[start[u] + i];
        this.#isCostGiven[this.#end + i] = isCostGiven[start[u] + i];
      }
      start[u] = this.#end;
      this.#end += this.#room[u];
    }
  }
}

/** Copies for as long as the arc to node `v` is at `skew + v`. A call in this loop would slow it. */
function copyWhileAligned(
  nodes: Int32Array,
  from: number,
  count: number,
  to: Int32Array,
  skew: number,
  first: number,
  last: number,
  weights: Float64Array,
  out: Float64Array,
  row: number,
): number {
  let i = from;
  for (; i < count; i++) {
    const arc = skew + nodes[i];
    if (arc < first || arc > last || to[arc] !== nodes[i]) break;
    out[row + i] = weights[arc];
  }
  return i;
}
