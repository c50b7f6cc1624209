import { floats, ints } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import type { Instance } from './instance.js';
import type { Solution } from './solution.js';

/** The part of a node that is in no part of the tree, and of one that hangs from the root. */
const OUTSIDE = -1;
const ROOTED = 0;

/**
 * Uchoa and Werneck's key-path exchange and key-vertex elimination: cut the tree, and look for a
 * cheaper way to join the parts. A key path runs between two key nodes. A part is searched from against the
 * direction of the arcs, since it is to be entered.
 */
export class Reconnector {
  readonly #instance: Instance;
  readonly #budget: Budget;
  readonly #open: NodeHeap;
  readonly #distance: Float64Array;
  readonly #previous: Int32Array;
  readonly #part: Int32Array;
  /** The tree's nodes in preorder; each node's place there, and the size of its subtree. */
  readonly #preorder: Int32Array;
  readonly #place: Int32Array;
  readonly #subtree: Int32Array;
  /** What it would add to turn round every edge from the root to a node; all 0 under symmetric costs. */
  readonly #turnCost: Float64Array;
  #tree: Solution | undefined;

  constructor(instance: Instance, budget: Budget) {
    const { size } = instance.graph;
    this.#instance = instance;
    this.#budget = budget;
    this.#open = new NodeHeap(size);
    this.#distance = floats(size).fill(Infinity);
    this.#previous = ints(size);
    this.#part = ints(size);
    this.#preorder = ints(size);
    this.#place = ints(size);
    this.#subtree = ints(size);
    this.#turnCost = floats(size);
  }

  #load(tree: Solution): void {
    const { nodes, parents } = tree;
    const place = this.#place;
    const subtree = this.#subtree;
    this.#tree = tree;
    this.#part.fill(OUTSIDE);
    for (const v of nodes) {
      this.#part[v] = ROOTED;
      subtree[v] = 1;
    }
    // Children are laid out behind their parent, each at the size that the parent had before it.
    for (let i = nodes.length - 1; i > 0; i--) {
      place[nodes[i]] = subtree[parents[nodes[i]]];
      subtree[parents[nodes[i]]] += subtree[nodes[i]];
    }
    place[nodes[0]] = 0;
    for (const v of nodes) {
      place[v] += place[parents[v]];
      this.#preorder[place[v]] = v;
    }
    const { graph } = this.#instance;
    for (let i = 1; i < nodes.length && !graph.isSymmetric; i++) {
      const v = nodes[i];
      // An edge that cannot be turned counts for more than any move saves.
      const back = Math.min(graph.cost[graph.anyArc(v, parents[v])], 2 * tree.cost);
      this.#turnCost[v] = this.#turnCost[parents[v]] + back - tree.edgeCost[v];
    }
    this.#budget.spent += 3 * nodes.length;
  }

  /**
   * The nodes of a cheaper tree without the key path above the key node `key`, if one is found. With
   * `eliminate`, the node itself and the key paths below it go too.
   */
  reconnect(tree: Solution, key: number, eliminate: boolean): number[] | undefined {
    if (tree !== this.#tree) this.#load(tree);
    const { parents, edgeCost, nodes } = tree;
    const part = this.#part;
    const preorder = this.#preorder;
    const subtree = this.#subtree;
    const cut: number[] = [];
    const parts: number[][] = [[]];
    let saving = edgeCost[key] - tree.cost * 1e-12;
    for (let v = parents[key]; !tree.isKey(v); v = parents[v]) {
      cut.push(v);
      saving += edgeCost[v];
    }
    const first = this.#place[key];
    const end = first + subtree[key];
    for (let i = first; i < end; ) {
      const v = preorder[i];
      if (i > first) saving += edgeCost[v];
      if (eliminate && (i === first || !tree.isKey(v))) {
        cut.push(v);
        i++;
        continue;
      }
      const below: number[] = [];
      for (const until = i + subtree[v]; i < until; i++) {
        part[preorder[i]] = parts.length;
        below.push(preorder[i]);
      }
      parts.push(below);
    }
    for (const v of cut) part[v] = OUTSIDE;

    // Each part in turn joins whichever other is nearest.
    const added: number[] = [];
    for (let p = 1; p < parts.length && saving > 0; p++)
      saving -= this.#join(parts, p, saving, added);
    const result =
      saving > 0
        ? [...new Set([...nodes.filter((v) => part[v] !== OUTSIDE), ...added])]
        : undefined;

    for (const v of added) part[v] = OUTSIDE;
    for (const v of cut) part[v] = ROOTED;
    for (let i = first; i < end; i++) part[preorder[i]] = ROOTED;
    this.#budget.spent += 20 + 2 * subtree[key];
    return result;
  }

  /** Merges part `p` into the nearest other, and returns the cost; infinite if that is `limit` or more. */
  #join(parts: number[][], p: number, limit: number, added: number[]): number {
    const { forwarders, start, to, cost } = this.#instance.graph.reversed;
    const part = this.#part;
    const open = this.#open;
    const distance = this.#distance;
    const previous = this.#previous;
    const turnCost = this.#turnCost;
    const sources = parts[p];
    const touched: number[] = [];
    let best = limit;
    let last = -1;
    let goal = -1;
    let steps = 0;
    for (let i = 0; i < sources.length || (open.size > 0 && open.least < best); i++) {
      const isSource = i < sources.length;
      const u = isSource ? sources[i] : open.pop();
      // A leaf may seek a parent for itself, but for nothing else.
      if (u >= forwarders && sources.length > 1) continue;
      const base = isSource ? turnCost[u] - turnCost[sources[0]] : distance[u];
      steps += (isSource ? 2 : HEAP_STEPS) + start[u + 1] - start[u];
      for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
        const through = base + cost[arc];
        if (through >= best) continue;
        const v = to[arc];
        if (v >= forwarders) break;
        if (part[v] === OUTSIDE) {
          if (through >= distance[v]) continue;
          if (distance[v] === Infinity) touched.push(v);
          distance[v] = through;
          previous[v] = u;
          open.push(v, through);
        } else if (part[v] !== p) {
          best = through;
          last = u;
          goal = part[v];
        }
      }
    }
    open.clear();
    for (const v of touched) distance[v] = Infinity;
    this.#budget.spent += steps;
    if (goal < 0) return Infinity;

    for (let v = last; part[v] === OUTSIDE; v = previous[v]) {
      sources.push(v);
      added.push(v);
    }
    for (const v of sources) {
      part[v] = goal;
      if (goal !== ROOTED) parts[goal].push(v);
    }
    return best;
  }
}
