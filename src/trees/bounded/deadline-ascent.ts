import { flags, floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { type Budget, HEAP_STEPS } from '../budget.js';

/** A member keeps its turn until it has this many times as many labelled nodes as the next. */
const PATIENCE = 1.6;

/** The bits of an arc's state. */
const IN_CUT = 1;
const FREE = 2;

/** A measure of paths, such as delay, and how much of it each member allows. */
export interface Deadlines {
  /** By arc of the reversed graph, its length. */
  readonly length: Float64Array;
  /** By node: no path from the root is shorter; and for a member, none may be longer. */
  readonly earliest: Float64Array;
  readonly latest: Float64Array;
}

/**
 * Wong's dual ascent, for trees in which every member is on time. An arc is **free** once its reduced cost is 0.
 *
 * Label each node with the length of its shortest way to a member over free arcs. While the root has no label within the
 * member's deadline, every path that is on time has an arc that would shorten its tail's label, and that the root can reach
 * early enough. Those arcs are a cut: all are lowered by the cheapest, and the lower bound rises by as much. Members with few
 * labelled nodes go first.
 */
export class DeadlineAscent {
  /** By node: its parent in a tree of free arcs, once `run` has ended; −1 outside that tree. */
  readonly parents: Int32Array;
  readonly #reversed: Graph;
  readonly #root: number;
  readonly #deadlines: Deadlines;
  readonly #budget: Budget;
  /** By arc of the reversed graph: its head, and its reduced cost. While it is in the cut, the turn's rise is yet to be taken off. */
  readonly #head: Int32Array;
  readonly #reduced: Float64Array;
  /** The free arcs into each node form a linked list, and so do the arcs of the cut out of each node. */
  readonly #firstFree: Int32Array;
  readonly #nextFree: Int32Array;
  readonly #firstInCut: Int32Array;
  readonly #nextInCut: Int32Array;
  readonly #state: Uint8Array;
  /** By node: its label, and the next node on its way. The first `#count` of `#labelled` have one. */
  readonly #label: Float64Array;
  readonly #next: Int32Array;
  readonly #labelled: Int32Array;
  #count = 0;
  /** By node: the rise at which the first of its arcs in the cut gets free. The heap has the nodes in that order. */
  readonly #freeAt: Float64Array;
  readonly #open: NodeHeap;

  constructor(graph: Graph, root: number, deadlines: Deadlines, budget: Budget) {
    const { size, start, to } = graph;
    this.#reversed = graph.reversed;
    this.#root = root;
    this.#deadlines = deadlines;
    this.#budget = budget;
    this.#head = ints(to.length);
    for (let v = 0; v < size; v++) this.#head.fill(v, start[v], start[v + 1]);
    this.#reduced = floats(to.length);
    this.#firstFree = ints(size);
    this.#nextFree = ints(to.length);
    this.#firstInCut = ints(size).fill(-1);
    this.#nextInCut = ints(to.length);
    this.#state = flags(to.length);
    this.#label = floats(size).fill(Infinity);
    this.#next = ints(size);
    this.#labelled = ints(size);
    this.#freeAt = floats(size).fill(Infinity);
    this.#open = new NodeHeap(size);
    this.parents = ints(size);
  }

  /**
   * A cost below which no tree is on time, if each arc also costs the toll of its tail. If the budget runs out, it is
   * lower than it could be.
   */
  run(members: Int32Array, tolls: Float64Array | undefined): number {
    const { size, to, cost } = this.#reversed;
    const reduced = this.#reduced;
    reduced.set(cost);
    if (tolls) for (let arc = 0; arc < to.length; arc++) reduced[arc] += tolls[to[arc]];
    this.#budget.spent += tolls ? to.length : to.length >> 3;
    this.#state.fill(0);
    this.#firstFree.fill(-1);
    this.parents.fill(-1);
    const queue = new NodeHeap(size);
    for (const member of members) queue.push(member, 1);
    let lowerBound = 0;
    while (queue.size > 0 && this.#budget.isLeft && lowerBound < Infinity) {
      const member = queue.pop();
      if (this.#labelFrom(member)) {
        this.#addWayTo(member);
        continue;
      }
      const least = queue.size > 0 ? queue.least : Infinity;
      if (this.#count <= least) lowerBound += this.#raise(member, PATIENCE * least);
      queue.push(member, this.#count);
    }
    return lowerBound;
  }

  /** Labels the nodes that reach a member in time over free arcs, and says whether the root is one of them. */
  #labelFrom(member: number): boolean {
    const { to } = this.#reversed;
    const { length, earliest, latest } = this.#deadlines;
    const label = this.#label;
    const labelled = this.#labelled;
    const open = this.#open;
    for (let i = 0; i < this.#count; i++) label[labelled[i]] = Infinity;
    let count = 0;
    label[member] = 0;
    open.push(member, 0);
    while (open.size > 0) {
      const v = open.pop();
      labelled[count++] = v;
      for (let arc = this.#firstFree[v]; arc >= 0; arc = this.#nextFree[arc]) {
        const u = to[arc];
        const way = length[arc] + label[v];
        if (way >= label[u] || earliest[u] + way > latest[member]) continue;
        label[u] = way;
        this.#next[u] = v;
        open.push(u, way);
      }
    }
    this.#count = count;
    this.#budget.spent += HEAP_STEPS * count;
    return label[this.#root] < Infinity;
  }

  /**
   * Lowers the cut of a member whose labels have just been set, and follows the labels as arcs get free, until the root
   * has one or more than `maxCount` nodes do. Returns the rise of the lower bound, which is infinite if the cut is empty.
   */
  #raise(member: number, maxCount: number): number {
    const open = this.#open;
    const latest = this.#deadlines.latest[member];
    let rise = 0;
    for (let i = 0; i < this.#count; i++) this.#enterArcsInto(this.#labelled[i], latest, rise);
    while (this.#label[this.#root] === Infinity) {
      if (open.size === 0) return Infinity;
      if (this.#count > maxCount && open.least > rise) break;
      rise = open.least;
      const u = open.pop();
      this.#shortenLabel(u, rise);
      this.#leaveCut(u, rise, this.#label[u]);
      if (u !== this.#root) this.#enterArcsInto(u, latest, rise);
    }
    while (open.size > 0) this.#leaveCut(open.pop(), rise, -Infinity);
    return rise;
  }

  /** Puts those arcs into the cut that a node's label now calls for. */
  #enterArcsInto(v: number, latest: number, rise: number): void {
    const { start, to, forwarders } = this.#reversed;
    const { length, earliest } = this.#deadlines;
    const [reduced, state, label] = [this.#reduced, this.#state, this.#label];
    const [firstInCut, nextInCut, freeAt] = [this.#firstInCut, this.#nextInCut, this.#freeAt];
    const rest = label[v];
    for (let arc = start[v], end = start[v + 1]; arc < end; arc++) {
      const u = to[arc];
      const way = length[arc] + rest;
      if (way >= label[u] || earliest[u] + way > latest) continue;
      if (u >= forwarders || state[arc] & IN_CUT) continue;
      state[arc] |= IN_CUT;
      nextInCut[arc] = firstInCut[u];
      firstInCut[u] = arc;
      reduced[arc] += rise;
      if (reduced[arc] >= freeAt[u]) continue;
      freeAt[u] = reduced[arc];
      this.#open.push(u, reduced[arc]);
    }
    this.#budget.spent += start[v + 1] - start[v];
  }

  /** Gives a node the label of the shortest way over those of its arcs in the cut that are free at this rise. */
  #shortenLabel(u: number, rise: number): void {
    const label = this.#label;
    if (label[u] === Infinity) this.#labelled[this.#count++] = u;
    for (let arc = this.#firstInCut[u]; arc >= 0; arc = this.#nextInCut[arc]) {
      if (this.#reduced[arc] > rise) continue;
      label[u] = Math.min(label[u], this.#deadlines.length[arc] + label[this.#head[arc]]);
    }
  }

  /** Takes a node's arcs out of the cut, but for those that lead on by a way shorter than `longest`. */
  #leaveCut(u: number, rise: number, longest: number): void {
    const { length } = this.#deadlines;
    const [reduced, state, head, nextInCut] = [
      this.#reduced,
      this.#state,
      this.#head,
      this.#nextInCut,
    ];
    let [kept, freeAt, steps] = [-1, Infinity, 0];
    for (let arc = this.#firstInCut[u], next = 0; arc >= 0; arc = next, steps++) {
      next = nextInCut[arc];
      if (length[arc] + this.#label[head[arc]] < longest) {
        nextInCut[arc] = kept;
        kept = arc;
        freeAt = Math.min(freeAt, reduced[arc]);
        continue;
      }
      reduced[arc] -= rise;
      state[arc] &= FREE;
      if (reduced[arc] > 0 || state[arc] === FREE) continue;
      state[arc] = FREE;
      this.#nextFree[arc] = this.#firstFree[head[arc]];
      this.#firstFree[head[arc]] = arc;
    }
    this.#firstInCut[u] = kept;
    this.#freeAt[u] = freeAt;
    if (kept >= 0) this.#open.push(u, freeAt);
    this.#budget.spent += HEAP_STEPS + 3 * steps;
  }

  /** Adds the way by which the labels lead from the root to a member, from the last node on it that the tree has. */
  #addWayTo(member: number): void {
    const way = [this.#root];
    while (way[way.length - 1] !== member) way.push(this.#next[way[way.length - 1]]);
    for (let i = way.length - 1; i > 0 && this.parents[way[i]] < 0; i--)
      this.parents[way[i]] = way[i - 1];
  }
}
