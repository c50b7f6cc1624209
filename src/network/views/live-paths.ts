import { Columns, grownLength, NO_FLOATS, NO_INTS } from '../graph/arrays.js';
import { NodeHeap } from '../kernels/heap.js';
import type { NetworkView } from './network-view.js';

/** Up to this many nodes without a path, looking up the arcs among them is quicker than reading all their arcs. */
const FEW_LOST = 32;

/**
 * The shortest paths from one root over a view, by delay or by hops, kept up to date as the view changes. It is told
 * of each change, and `update` then searches again only where a path may differ.
 */
export class LivePaths {
  /** The length of each slot's path; infinite where there is none. */
  distance = NO_FLOATS;
  /** By slot, the node before it on its path; −1 for the root and where there is no path. */
  previous = NO_INTS;
  readonly #view: NetworkView;
  readonly #countsHops: boolean;
  #root = -1;
  /** The nodes whose paths are to be found again, and the arcs, as tail and head, that may shorten one. */
  #lost: number[] = [];
  #shortcuts: number[] = [];
  /** Whether a node has been added, or an arc has got lighter. */
  #mayBeShorter = false;

  constructor(view: NetworkView, by: 'delay' | 'hops') {
    this.#view = view;
    this.#countsHops = by === 'hops';
  }

  get root(): number {
    return this.#root;
  }

  /** Forgets all paths. The root may be a leaf, and is −1 if there is none. */
  restart(root: number): void {
    this.#fitView();
    this.distance.fill(Infinity);
    this.previous.fill(-1);
    this.#root = root;
    this.#lost = root < 0 ? [] : [root];
    this.#shortcuts = [];
    this.#mayBeShorter = true;
  }

  onNodeAdded(slot: number): void {
    this.#fitView();
    this.#lost.push(slot);
    this.#mayBeShorter = true;
  }

  /** Takes note of a node that is being removed, or whose path has got longer. */
  onPathLost(slot: number): void {
    const { distance, previous } = this;
    const { roles, size } = this.#view;
    const lost = this.#lost;
    for (let i = lost.push(slot) - 1; i < lost.length; i++) {
      const u = lost[i];
      if (distance[u] === Infinity) continue;
      distance[u] = Infinity;
      previous[u] = -1;
      if (roles[u]?.canForward === false && u !== this.#root) continue;
      for (let v = 0; v < size; v++) if (previous[v] === u) lost.push(v);
    }
  }

  /** Takes note of a changed arc, and says whether it may change a path. */
  onArcChanged(from: number, to: number): boolean {
    if (!this.#sendsOn(from)) return false;
    // While paths are lost, it cannot be told whether the arc will shorten one.
    this.#mayBeShorter = true;
    const offered = this.distance[from] + this.#weight(from, to);
    if (this.previous[to] === from && offered > this.distance[to]) this.onPathLost(to);
    else if (offered < this.distance[to]) this.#shortcuts.push(from, to);
    else return false;
    return true;
  }

  /** Dijkstra's algorithm, from the borders of what has changed. */
  update(): void {
    const view = this.#view;
    const { distance } = this;
    const lost = this.#lost;
    const shortcuts = this.#shortcuts;
    if (lost.length + shortcuts.length === 0) return;
    const open = new NodeHeap(view.size);
    for (const v of lost) {
      if (!view.roles[v]) continue;
      if (v === this.#root) this.#settle(v, -1, 0, open);
      else this.#takeBestArc(v, open);
    }
    for (let i = 0; i < shortcuts.length; i += 2) this.#relax(shortcuts[i], shortcuts[i + 1], open);
    // If paths have only got longer, no node but those that lost theirs can get another.
    const isLocal = !this.#mayBeShorter && lost.length < FEW_LOST;
    while (open.size > 0) {
      const u = open.pop();
      if (isLocal) {
        for (const v of lost) this.#relax(u, v, open);
        continue;
      }
      const { count, nodes, delay } = view.arcsFrom(u);
      for (let i = 0; i < count; i++) {
        const offered = distance[u] + (this.#countsHops ? 1 : delay[i]);
        if (offered < distance[nodes[i]]) this.#settle(nodes[i], u, offered, open);
      }
    }
    this.#lost = [];
    this.#shortcuts = [];
    this.#mayBeShorter = false;
  }

  #takeBestArc(slot: number, open: NodeHeap): void {
    const { distance } = this;
    const { count, nodes, delay } = this.#view.arcsInto(slot);
    let least = distance[slot];
    let best = -1;
    for (let i = 0; i < count; i++) {
      const offered = distance[nodes[i]] + (this.#countsHops ? 1 : delay[i]);
      if (offered >= least) continue;
      least = offered;
      best = nodes[i];
    }
    if (best >= 0) this.#settle(slot, best, least, open);
    if (this.#view.roles[this.#root]?.canForward === false) this.#relax(this.#root, slot, open);
  }

  #relax(from: number, to: number, open: NodeHeap): void {
    const { distance } = this;
    if (distance[from] >= distance[to] || !this.#view.roles[to]) return;
    const offered = distance[from] + this.#weight(from, to);
    if (offered < distance[to]) this.#settle(to, from, offered, open);
  }

  #settle(slot: number, from: number, distance: number, open: NodeHeap): void {
    this.distance[slot] = distance;
    this.previous[slot] = from;
    if (this.#sendsOn(slot)) open.push(slot, distance);
  }

  #sendsOn(slot: number): boolean {
    const role = this.#view.roles[slot];
    return role !== undefined && (role.canForward || slot === this.#root);
  }

  #weight(from: number, to: number): number {
    const view = this.#view;
    return !view.read(from, to) ? Infinity : this.#countsHops ? 1 : view.delay;
  }

  #fitView(): void {
    if (this.#view.size <= this.distance.length) return;
    const columns = new Columns(grownLength(this.distance.length, this.#view.size), 1, 1);
    this.distance = columns.floats(this.distance, Infinity);
    this.previous = columns.ints(this.previous, -1);
  }
}
