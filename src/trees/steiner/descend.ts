import type { Budget } from '../budget.js';
import { gainfulRelays, promisingRelays } from './insertion.js';
import type { Instance } from './instance.js';
import { Reconnector } from './reconnect.js';
import { Solution } from './solution.js';

/** Improves a tree until no single move makes it cheaper, or the budget is spent. */
export function descend(instance: Instance, start: Solution, budget: Budget): Solution {
  const { size, isSymmetric } = instance.graph;
  const reconnector = new Reconnector(instance, budget);
  let tree = start;
  const adopt = (nodes: number[] | undefined): boolean => {
    const other = nodes && new Solution(instance, nodes, budget);
    if (!other || other.cost >= tree.cost) return false;
    tree = other;
    return true;
  };
  const insertRelays = (): boolean => {
    const before = tree;
    for (const relay of (isSymmetric ? gainfulRelays : promisingRelays)(instance, tree, budget)) {
      if (budget.isLeft) adopt([...tree.nodes, relay]);
    }
    return tree !== before;
  };
  const reconnectAt = (v: number): boolean =>
    tree.isKey(v) &&
    v !== tree.nodes[0] &&
    (adopt(reconnector.reconnect(tree, v, false)) ||
      (!instance.isTerminal[v] && budget.isLeft && adopt(reconnector.reconnect(tree, v, true))));

  // The moves stand in a circle, insertion at `size`, and are tried until a whole lap brings nothing.
  for (let move = size, quiet = 0; quiet <= size && budget.isLeft; move = (move + 1) % (size + 1)) {
    quiet = (move === size ? insertRelays() : reconnectAt(move)) ? 0 : quiet + 1;
  }
  return tree;
}
