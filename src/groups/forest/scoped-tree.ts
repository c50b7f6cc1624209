import { Goal } from '../../trees/live/goal.js';
import type { Journal } from '../../trees/live/journal.js';
import { LiveTree } from '../../trees/live/live-tree.js';
import type { Objective } from '../../trees/problem/options.js';
import type { Scope } from './scope.js';

/** A live tree whose edges follow the nodes, the links and the root of a scope. */
export class ScopedTree {
  readonly live: LiveTree;
  scope: Scope;

  constructor(journal: Journal, scope: Scope, minimize: Objective) {
    const goal = new Goal(scope.view, scope.nearby, minimize, scope.fewestHops !== undefined);
    goal.hopDelay = scope.view.hopDelay;
    goal.rent = scope.view.rent;
    this.live = new LiveTree(goal, journal);
    this.scope = scope;
  }

  /** Moves to a scope that has the same nodes in the same slots. */
  setScope(scope: Scope): void {
    const former = this.scope;
    const use = (next: Scope): void => {
      this.scope = next;
      this.live.goal.view = next.view;
      this.live.goal.nearby = next.nearby;
      this.live.goal.hopDelay = next.view.hopDelay;
      this.live.goal.rent = next.view.rent;
    };
    this.live.journal.record(() => use(former));
    use(scope);
  }

  /** Follows the scope's nodes and root, and says whether that changed the tree. Appends to `centres` the nodes that have lost an edge. */
  followScope(centres: number[]): boolean {
    const { live, scope } = this;
    const known = centres.length;
    live.fitView();
    for (const slot of scope.removed) {
      if (live.parent[slot] >= 0) {
        centres.push(live.parent[slot]);
        live.cut(slot);
      }
      live.dissolve(slot, centres);
    }
    const hasOtherRoot = scope.root !== live.goal.root;
    if (hasOtherRoot) this.#hangFromRoot(centres);
    return hasOtherRoot || centres.length > known;
  }

  /** Follows a changed link between two slots, and says whether an edge rests on it. `updateGoal` must follow if one does. */
  followLink(u: number, v: number): boolean {
    const { live } = this;
    live.fitView();
    const moved = this.scope.estimatedBy(u, v);
    if (moved < 0) return this.#followEdge(u, v);
    const neighbours = live.parent[moved] < 0 ? [] : [live.parent[moved]];
    for (let child = live.firstChild[moved]; child >= 0; child = live.nextSibling[child])
      neighbours.push(child);
    for (const other of neighbours) this.#followEdge(moved, other);
    return true;
  }

  #followEdge(u: number, v: number): boolean {
    const { live } = this;
    const child = live.parent[v] === u ? v : live.parent[u] === v ? u : -1;
    if (child < 0) return false;
    if (this.scope.view.read(live.parent[child], child)) live.reweigh(child);
    else live.cut(child);
    return true;
  }

  /** Reads the weights of all edges again. */
  reweighAll(): void {
    const { live } = this;
    live.fitView();
    live.isStale = true;
    for (let v = 0; v < this.scope.view.size; v++) if (live.parent[v] >= 0) live.reweigh(v);
  }

  /** Whether a node, given by its index in the network, hangs from the root. */
  reaches(node: number): boolean {
    const slot = this.scope.slotOf(node);
    return slot >= 0 && this.live.depth[slot] < Infinity;
  }

  /** Adds edges, given parents first and by the nodes' indices, whether or not their links exist. Those to other nodes than the scope's are left out. */
  addEdges(edges: Iterable<readonly [parent: number, child: number]>): void {
    const { live, scope } = this;
    for (const [parent, child] of edges) {
      const [u, v] = [scope.slotOf(parent), scope.slotOf(child)];
      if (u >= 0 && v >= 0 && v !== scope.root) live.link(v, u);
    }
  }

  /** Follows roles or weights that have changed anywhere in the scope. */
  followAll(): void {
    this.cutUnfitEdges();
    this.reweighAll();
  }

  /** Cuts the edges that have no link or come from a leaf, and says whether there were any. */
  cutUnfitEdges(): boolean {
    const { live } = this;
    const { view } = this.scope;
    const { length } = live.journal;
    live.fitView();
    for (let v = 0; v < view.size; v++) {
      const above = live.parent[v];
      if (above >= 0 && !(view.roles[above]?.canForward && view.read(above, v))) live.cut(v);
    }
    return live.journal.length > length;
  }

  /** Turns round the edges on the way up from the new root. Without a root, or below a former root that is a leaf, edges go. */
  #hangFromRoot(centres: number[]): void {
    const { live, scope } = this;
    const way: number[] = [];
    for (let v = scope.root; v >= 0; v = live.parent[v]) way.push(v);
    for (let i = 0; i < way.length - 1; i++) live.cut(way[i]);
    for (let i = 1; i < way.length; i++)
      if (scope.view.roles[way[i - 1]]?.canForward) live.link(way[i], way[i - 1]);
    for (let v = 0; v < scope.view.size; v++)
      if (scope.root < 0 || !scope.view.roles[v]?.canForward) live.dissolve(v, centres);
    this.followAll();
  }
}
