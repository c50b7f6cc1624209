import type { AbstractGraph } from 'graphology-types';
import { show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { Network } from '../../network/model/network.js';
import { checkOptions, checkValue, rule, withArrays } from '../../options.js';
import { TREE_RULES, type TreeOptions } from '../build.js';
import { leafTest, noRootError } from '../problem/request.js';

const EDGES = rule(
  'an array of [parent, child]',
  (value) =>
    Array.isArray(value) && value.every((edge) => Array.isArray(edge) && edge.length === 2),
);

/**
 * Lists the ways in which edges fail to be a tree for these options; none, if they are one. It does
 * not look at bounds, and it shares no code with the algorithms.
 */
export function checkTree(
  source: Network | AbstractGraph,
  request: TreeOptions,
  given: { readonly root: NodeId; readonly edges: readonly (readonly [NodeId, NodeId])[] },
): string[] {
  checkOptions('checkTree', request, TREE_RULES);
  const options = withArrays(request);
  checkValue("The tree's edges", given?.edges, EDGES);
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const tree = { root: toId(given.root), edges: given.edges.map((edge) => edge.map(toId)) };
  if (options.root === undefined && options.senders === undefined) throw noRootError();
  const root = toId(options.root ?? tree.root);
  const rootIds = options.root === undefined ? [] : [root];
  const members = Array.from(options.members, toId);
  const { senders: named = rootIds } = options;
  const senders = named === 'all' ? [...rootIds, ...members] : Array.from(named, toId);
  const terminals = new Set([...rootIds, ...members, ...senders]);
  const relays = new Set(Array.from(options.relays ?? network.nodes(), toId));
  if (options.algorithm === 'sspt') relays.add(toId(options.server ?? root));
  const isLeaf = leafTest(options.leaves);

  const faults: string[] = [];
  if (tree.root !== root) faults.push(`The root is ${show(tree.root)}, not ${show(root)}.`);
  const reached = new Set([tree.root]);
  const childCounts = new Map<string, number>();
  for (const [parent, child] of tree.edges) {
    if (!reached.has(parent)) faults.push(`${show(parent)} sends before it is reached.`);
    if (reached.has(child)) faults.push(`${show(child)} is reached twice.`);
    if (!network.hasNode(parent) || !network.hasNode(child) || !network.link(parent, child)) {
      faults.push(`There is no link from ${show(parent)} to ${show(child)}.`);
    } else if (senders.some((id) => id !== root) && !network.link(child, parent))
      faults.push(
        `There is no link back from ${show(child)} to ${show(parent)}, which senders need.`,
      );
    const isRootOwnEdge =
      parent === root && (!childCounts.has(root) || senders.every((id) => id === root));
    if (!isRootOwnEdge && isLeaf(parent)) faults.push(`The leaf ${show(parent)} forwards.`);
    reached.add(child);
    childCounts.set(parent, (childCounts.get(parent) ?? 0) + 1);
  }
  for (const id of terminals) {
    if (!reached.has(id)) faults.push(`The member ${show(id)} is not reached.`);
  }
  for (const id of reached) {
    if (terminals.has(id)) continue;
    if (!relays.has(id)) faults.push(`${show(id)} is not a permitted relay.`);
    if ((childCounts.get(id) ?? 0) < (id === root ? 2 : 1))
      faults.push(`The relay ${show(id)} serves no member.`);
  }
  return faults;
}
