import type { Tree } from '../../trees/result/tree.js';
import type { GroupTree } from './group-tree.js';
import type { HomedLeaf } from './leaf-set.js';
import { NO_NODE } from './scope.js';

export const NOBODY: readonly string[] = Object.freeze([]);

/** One group: who is in it, its tree, and what the last change said of it. Nodes are indices in the network. */
export class Group {
  readonly name: string;
  readonly tree: GroupTree;
  /** The members that are not homed leaves, the longest-standing first. */
  members: readonly number[] = [];
  /** The root or `NO_NODE`, the detached members and the version, all as the last change left them. */
  root = NO_NODE;
  detached = NOBODY;
  version = 0;
  /** The homed leaves that the last change left without a parent. */
  readonly detachedLeaves = new Set<HomedLeaf>();
  /** Whether the last change left a home outside the tree. */
  lacksHome = false;
  /** The tree as a value, once it has been asked for. */
  snapshot: Tree | undefined;

  constructor(tree: GroupTree) {
    this.name = tree.name;
    this.tree = tree;
  }

  get isEmpty(): boolean {
    return this.members.length === 0 && !this.tree.leaves?.size;
  }

  /** All members, with the homed leaves last. */
  allMembers(): number[] {
    const nodes = [...this.members];
    for (const { node } of this.tree.leaves?.present() ?? []) nodes.push(node);
    return nodes;
  }

  /** The nodes that send, the detached included. */
  senderNodes(): Set<number> {
    const { senders, scope, leaves } = this.tree;
    if (!senders) return new Set([this.root]);
    const nodes = new Set(scope.view.nodes.filter((_, v) => senders.sends[v]));
    for (const leaf of leaves?.present() ?? []) if (senders.isSender(leaf)) nodes.add(leaf.node);
    return nodes;
  }

  /** Visits the edges, parents first. */
  forEachEdge(visit: (parent: number, child: number) => void): void {
    const { live, scope, leaves } = this.tree;
    const { nodes } = scope.view;
    if (this.root === NO_NODE) return;
    for (const v of live.subtree(scope.root).slice(1)) visit(nodes[live.parent[v]], nodes[v]);
    for (const [leaf, parent] of leaves?.parents ?? [])
      if (parent !== NO_NODE) visit(parent, leaf.node);
  }
}
