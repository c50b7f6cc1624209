import type { GroupTree } from '../forest/group-tree.js';
import type { Homes } from '../homes/homes.js';
import { neighbourCount } from './copies.js';
import type { Usage } from './usage.js';

/**
 * Turns the shared limits into degree limits in the tree of homes, for one call. A server first takes the leaves that it
 * seems to have room for. If the tiles' trees then lack room at it, it gives some of them up.
 */
export class HomeAllowance {
  /** By node: a degree limit that has proved necessary. */
  readonly #ceilings = new Map<number, number>();
  readonly #usage: Usage;
  readonly #homes: Homes;
  /** What a home sends for one leaf, over all its groups. */
  readonly #ratePerLeaf: number;

  constructor(usage: Usage, homes: Homes, ratePerLeaf: number) {
    this.#usage = usage;
    this.#homes = homes;
    this.#ratePerLeaf = ratePerLeaf;
  }

  /** The degree limits by slot, given what the nodes have left now. */
  degreeLimits(): number[] {
    const usage = this.#usage;
    const { live, scope } = this.#homes.tree;
    live.fitView();
    return scope.view.nodes.map((node, v) => {
      const role = scope.view.roles[v];
      if (!role || node < 0) return Infinity;
      const more = Math.min(
        usage.spareConnections(node),
        role.canForward ? Math.floor(usage.spareCapacity(node) / this.#ratePerLeaf) : Infinity,
      );
      // An edge to or from another server carries no leaf's traffic.
      const limit = Math.max(live.degree[v], Number(role.canForward)) + Math.max(0, more);
      return Math.min(limit, this.#ceilings.get(node) ?? Infinity);
    });
  }

  /** Takes leaves from the nodes that are past a limit, and from those at which `starved` trees lack room. Says whether it took any. */
  tighten(starved: readonly GroupTree[]): boolean {
    const usage = this.#usage;
    const needs = new Map<number, { rate: number; connections: number }>();
    for (const node of usage.overloaded()) needs.set(node, { rate: 0, connections: 0 });
    for (const tree of starved) {
      for (const [node, copies] of this.#shortages(tree)) {
        const rate = copies * tree.context.settings.rate;
        needs.set(node, { rate: rate + (needs.get(node)?.rate ?? 0), connections: 1 });
      }
    }
    const { live, scope } = this.#homes.tree;
    let hasTaken = false;
    for (const [node, { rate, connections }] of needs) {
      const slot = scope.slotOf(node);
      const leaves = Math.max(
        Math.ceil((rate - usage.spareCapacity(node)) / this.#ratePerLeaf),
        connections - usage.spareConnections(node),
      );
      if (slot < 0 || leaves <= 0 || !this.#holdsLeaf(slot)) continue;
      this.#ceilings.set(node, Math.max(0, live.degree[slot] - leaves));
      hasTaken = true;
    }
    return hasTaken;
  }

  /** For each home that a tile's tree lacks: a server that could make room for it, and the copies that this takes. */
  #shortages(tree: GroupTree): [node: number, copies: number][] {
    const usage = this.#usage;
    const { live, scope, leaves } = tree;
    const { view } = scope;
    const shortages: [number, number][] = [];
    for (const v of live.goal.members) {
      if (live.depth[v] < Infinity || !tree.isHome(v) || live.goal.fastest[v] === Infinity)
        continue;
      const [home, copies] = [view.nodes[v], leaves?.countAt(v) ?? 0];
      const rate = copies * tree.context.settings.rate;
      if (usage.spareCapacity(home) < rate || usage.spareConnections(home) < 1) {
        shortages.push([home, copies]);
        continue;
      }
      const { nodes, count } = view.arcsInto(v);
      const feeder = nodes
        .subarray(0, count)
        .find(
          (u) =>
            live.depth[u] < Infinity &&
            neighbourCount(tree, u) < scope.maxDegree[u] &&
            this.#holdsLeaf(this.#homes.tree.scope.slotOf(view.nodes[u])),
        );
      if (feeder !== undefined) shortages.push([view.nodes[feeder], 1]);
    }
    return shortages;
  }

  /** Whether a slot in the tree of homes is a leaf with a home, or a home. */
  #holdsLeaf(slot: number): boolean {
    const homes = this.#homes;
    const { live, scope } = homes.tree;
    if (slot < 0) return false;
    if (homes.leafAt(scope.view.nodes[slot])) return live.parent[slot] >= 0;
    for (let v = live.firstChild[slot]; v >= 0; v = live.nextSibling[v])
      if (homes.leafAt(scope.view.nodes[v])) return true;
    return false;
  }
}
