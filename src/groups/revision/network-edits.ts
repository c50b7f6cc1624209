// Changes the network at once, notes in the journal how to undo that, and asks the transaction to have the groups follow.
import type { Forest } from '../forest/forest.js';
import type { Transaction } from './transaction.js';

export function addNode(
  forest: Forest,
  transaction: Transaction,
  id: string,
  joinsPool: boolean,
): void {
  const { network, journal, settings } = forest;
  const { requests, down } = transaction;
  if (!network.hasNode(id)) {
    network.addNode(id);
    journal.record(() => network.removeNode(id));
  }
  const node = network.indexOf(id);
  if (down.delete(node)) journal.record(() => down.add(node));
  if (joinsPool) {
    settings.pool.add(id);
    journal.record(() => settings.pool.delete(id));
  }
  requests.push({ kind: 'add', node });
  setDrained(forest, transaction, node, false);
}

export function failNode(forest: Forest, transaction: Transaction, node: number): void {
  const { network, journal, forbidden } = forest;
  const { requests, down } = transaction;
  const links = network.isolate(node);
  setDrained(forest, transaction, node, false);
  for (const other of forbidden.partnersOf(node))
    setForbidden(forest, transaction, node, other, false);
  down.add(node);
  journal.record(() => {
    down.delete(node);
    for (const other of links.neighbours) network.setPair(node, other, links.pairWith(other));
  });
  requests.push({ kind: 'fail', node, links });
}

/** `change` sets or removes the link between two nodes. */
export function changeLink(
  forest: Forest,
  transaction: Transaction,
  u: number,
  v: number,
  change: () => void,
): void {
  const { network, journal, settings } = forest;
  const [low, high] = u < v ? [u, v] : [v, u];
  const before = network.pairAt(low, high);
  change();
  journal.record(() => network.setPair(low, high, before));
  transaction.requests.push({ kind: 'link', low, high, before });
  if (settings.estimate && low < high)
    setForbidden(forest, transaction, low, high, !network.pairAt(low, high));
}

export function setDrained(
  forest: Forest,
  { requests }: Transaction,
  node: number,
  isDrained: boolean,
): void {
  if (forest.setDrained(node, isDrained)) requests.push({ kind: 'role', node });
}

function setForbidden(
  forest: Forest,
  { requests }: Transaction,
  a: number,
  b: number,
  isForbidden: boolean,
): void {
  if (forest.setForbidden(a, b, isForbidden))
    requests.push({ kind: 'estimate', low: Math.min(a, b), high: Math.max(a, b) });
}
