// How many copies of one message a node sends in one tree, averaged over the senders.
import type { GroupTree } from '../forest/group-tree.js';
import type { HomedLeaf } from '../forest/leaf-set.js';

/** The senders that are in the tree. */
export function attachedSenders({ senders, live, scope }: GroupTree): number {
  if (scope.root < 0) return 0;
  return senders && live.pairs ? live.pairs.sendersBelow[scope.root] : 1;
}

/** The share of the group's messages that a node sends itself. */
export function ownShare({ senders, scope }: GroupTree, slot: number, senderCount: number): number {
  return (senders ? senders.sends[slot] : Number(slot === scope.root)) / senderCount;
}

/** A node's neighbours in the tree, its homed leaves included. */
export function neighbourCount({ live, leaves }: GroupTree, slot: number): number {
  return live.depth[slot] < Infinity ? live.degree[slot] + (leaves?.countAt(slot) ?? 0) : 0;
}

/** A node sends its own messages to all its neighbours, and any other to all but one. */
export function copiesAt(tree: GroupTree, slot: number): number {
  const neighbours = neighbourCount(tree, slot);
  const senderCount = attachedSenders(tree);
  return neighbours > 0 && senderCount > 0 ? neighbours - 1 + ownShare(tree, slot, senderCount) : 0;
}

export function copiesOfLeaf(tree: GroupTree, leaf: HomedLeaf): number {
  const isAttached = tree.live.depth[tree.homeSlotOf(leaf)] < Infinity;
  return isAttached && tree.senders?.isSender(leaf) ? 1 / attachedSenders(tree) : 0;
}
