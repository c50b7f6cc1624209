// What is done to the pieces of a live tree, by cuts and links alone.
import { ENTRY } from '../../network/views/nearby.js';
import type { LiveTree } from './live-tree.js';

/** The most nodes of a piece that are looked at for a link to the rest, from its top down. */
const MOST_NODES = 16;

/** The top of each piece that does not hang from the root. */
export function looseTops(tree: LiveTree): number[] {
  const { root, view } = tree.goal;
  const tops: number[] = [];
  for (let v = 0; v < view.size; v++)
    if (tree.parent[v] < 0 && v !== root && !tree.isIdle(v)) tops.push(v);
  return tops;
}

/** Drops `node` and those above it while they are relays without children, and returns the first kept. */
export function trimBottom(tree: LiveTree, node: number): number {
  let v = node;
  while (!tree.goal.isTerminal[v] && tree.firstChild[v] < 0 && tree.parent[v] >= 0) {
    const above = tree.parent[v];
    tree.cut(v);
    v = above;
  }
  return v;
}

/** Drops the top of a piece while it is a relay that does not fork, and returns what is left, or −1. */
export function trimTop(tree: LiveTree, top: number): number {
  let v = top;
  while (v >= 0 && !tree.goal.isTerminal[v] && tree.degree[v] < 2) {
    v = tree.firstChild[v];
    if (v >= 0) tree.cut(v);
  }
  return v;
}

/** Makes a node the top of its loose piece, by turning round the edges above it. */
export function raise(tree: LiveTree, node: number): void {
  const way: number[] = [];
  for (let v = node; v >= 0; v = tree.parent[v]) way.push(v);
  for (let i = way.length - 2; i >= 0; i--) {
    tree.cut(way[i]);
    tree.link(way[i + 1], way[i]);
  }
}

/**
 * The node of a loose piece that has the lightest link from the root's part, tolls included, between two nodes that have
 * room for it.
 */
export function nearestToTree(tree: LiveTree, top: number): number {
  const { depth, degree, sharing, goal } = tree;
  const { nearby, maxDegree } = goal;
  let nearest = top;
  let least = Infinity;
  for (const v of tree.subtree(top).slice(0, MOST_NODES)) {
    if (degree[v] >= maxDegree[v]) continue;
    for (let at = nearby.list(v); at < nearby.end; at += ENTRY, tree.steps++) {
      const u = nearby.entries[at] | 0;
      let weight = nearby.entries[at + 1];
      if (weight >= least) break;
      if (depth[u] === Infinity || degree[u] >= maxDegree[u]) continue;
      weight += sharing?.tolls.priceOf(u, v) ?? 0;
      if (sharing?.tolls.opens && !(sharing.hasRoom(u, 1) && sharing.hasRoom(v, 1))) continue;
      if (weight >= least) continue;
      least = weight;
      nearest = v;
    }
  }
  return nearest;
}
