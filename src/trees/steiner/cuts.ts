import { floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { HEAP_STEPS } from '../budget.js';

/** The inner step of a dual ascent. A cut is the set of arcs into some nodes round a terminal, and to raise it is to lower their reduced costs. */
export class Cuts {
  /** Set for the root, and for each terminal that is yet to be reached from it at no reduced cost. */
  readonly isActive: Uint8Array;
  /** The number of arcs in the last cut. */
  size = 0;
  steps = 0;
  readonly #graph: Graph;
  readonly #inward: Float64Array;
  /** The nodes within the cut. */
  readonly #nodes: Int32Array;
  /** By node: the turn in which it was last seen, negative while it is outside the cut; and the rise at which it comes in. */
  readonly #turnOf: Int32Array;
  readonly #entry: Float64Array;
  /** By node: the last turn that has looked at its arcs. */
  readonly #scannedIn: Int32Array;
  readonly #outside: NodeHeap;
  #turn = 0;

  constructor(graph: Graph, inward: Float64Array, isActive: Uint8Array) {
    this.isActive = isActive;
    this.#graph = graph;
    this.#inward = inward;
    this.#nodes = ints(graph.size);
    this.#turnOf = ints(graph.size);
    this.#entry = floats(graph.size);
    this.#scannedIn = ints(graph.size);
    this.#outside = new NodeHeap(graph.size);
  }

  /**
   * Grows the cut round a terminal, as Dijkstra's algorithm would, until it has more than `maxSize` arcs or takes in
   * the root or another active terminal, whose smaller cuts then serve this one too. Returns the rise of the lower bound,
   * which is infinite if nothing leads to the terminal.
   */
  raise(terminal: number, maxSize: number): number {
    const { start, to } = this.#graph;
    const [inward, nodes, turnOf, entry, outside] = [
      this.#inward,
      this.#nodes,
      this.#turnOf,
      this.#entry,
      this.#outside,
    ];
    const scannedIn = this.#scannedIn;
    const turn = ++this.#turn;
    let rise = 0;
    let scanned = 0;
    let size = 0;
    nodes[0] = terminal;
    turnOf[terminal] = turn;
    entry[terminal] = 0;
    for (let count = 1; ; scanned++) {
      if (scanned === count) {
        while (outside.size > 0 && turnOf[outside.nearest] === turn) outside.pop();
        if (outside.size === 0) return Infinity;
        if (size > maxSize && outside.least > rise) break;
        rise = outside.least;
        nodes[count] = outside.pop();
        turnOf[nodes[count++]] = turn;
        this.steps += HEAP_STEPS;
      }
      const v = nodes[scanned];
      if (this.isActive[v] && v !== terminal) {
        this.isActive[terminal] = 0;
        break;
      }
      scannedIn[v] = turn;
      this.steps += 2 + start[v + 1] - start[v];
      for (let arc = start[v], end = start[v + 1]; arc < end; arc++) {
        const u = to[arc];
        const seen = turnOf[u];
        size += scannedIn[u] === turn ? -1 : 1;
        if (seen === turn) continue;
        const key = rise + inward[arc];
        if (seen === -turn ? key >= entry[u] : key === Infinity) continue;
        entry[u] = key;
        turnOf[u] = key > rise ? -turn : turn;
        if (key > rise) outside.push(u, key);
        else nodes[count++] = u;
      }
    }
    outside.clear();
    this.size = size;
    if (rise > 0) this.#lowerArcs(scanned, rise);
    return rise;
  }

  /** An arc has been in the cut from its head's entry until its tail's. */
  #lowerArcs(count: number, rise: number): void {
    const { start, to } = this.#graph;
    const [inward, turnOf, entry, turn] = [this.#inward, this.#turnOf, this.#entry, this.#turn];
    for (let i = 0; i < count; i++) {
      const v = this.#nodes[i];
      const from = entry[v];
      if (from === rise) break;
      this.steps += start[v + 1] - start[v];
      for (let arc = start[v], end = start[v + 1]; arc < end; arc++) {
        const until = turnOf[to[arc]] === turn ? entry[to[arc]] : rise;
        if (until > from) inward[arc] = from + inward[arc] - until;
      }
    }
  }
}
