import type { Forest } from '../forest/forest.js';
import { copiesAt, copiesOfLeaf } from './copies.js';

/** What all groups together ask of a node. */
export interface Load {
  /** Over all groups: the rate times the node's copies of one message, averaged over the senders. */
  readonly rate: number;
  /** Its distinct neighbours. */
  readonly connections: number;
}

export function loadOf(forest: Forest, node: number): Load {
  const { groups, servers, homes, ledger } = forest;
  let rate = 0;
  for (const { tree } of servers.has(node) ? groups.values() : forest.groupsAt(node)) {
    const slot = tree.scope.slotOf(node);
    if (slot >= 0) rate += tree.context.settings.rate * copiesAt(tree, slot);
  }
  const leaf = homes?.leafAt(node);
  for (const name of leaf?.groups ?? []) {
    const tree = groups.get(name)?.tree;
    if (tree && leaf) rate += tree.context.settings.rate * copiesOfLeaf(tree, leaf);
  }
  return { rate, connections: ledger.connectionCount(node) };
}
