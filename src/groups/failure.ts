import { ArborcastError } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { checkOptions, checkValue, rule } from '../options.js';
import { TREE_RULES, type TreeOptions } from '../trees/build.js';
import { Tree } from '../trees/result/tree.js';
import { settingsOf } from './options.js';
import { Planner } from './planner.js';

/** What becomes of a tree when one of its nodes fails. */
export interface Failure {
  /** The members that got their updates through it. */
  readonly cutOff: readonly string[];
  /** The tree as a `GroupManager` would repair it; undefined if the node is the root. */
  readonly repaired: Tree | undefined;
  /** The members for which the repair finds no route or no room. */
  readonly detached: readonly string[];
}

/** `tree` is what `buildTree` gave for this network and these options. Nothing is changed. */
export function simulateFailure(
  network: Network,
  options: TreeOptions,
  tree: Tree,
  node: NodeId,
): Failure {
  checkNetwork('simulateFailure', network);
  checkOptions('simulateFailure', options, TREE_RULES);
  checkValue(
    'The tree',
    tree,
    rule('a tree', (value) => value instanceof Tree),
  );
  const { members: listed, relays = network.nodes(), symmetric, ...constraints } = options;
  if (symmetric)
    throw new ArborcastError(
      'INVALID_OPTION',
      'simulateFailure takes no `symmetric`. Give that option to the network.',
    );
  const failing = toId(node);
  const members = new Set(Array.from(listed, toId));
  members.delete(failing);
  const below = [...tree.children(failing)];
  for (const id of below) for (const child of tree.children(id)) below.push(child);
  const cutOff = below.filter((id) => members.has(id));
  if (failing === tree.root) return { cutOff, repaired: undefined, detached: cutOff };

  const settings = settingsOf(network, {
    ...constraints,
    pool: relays,
    maxStretch: options.maxStretch ?? Infinity,
  });
  const before = {
    tree,
    parents: new Map(tree.edges.map(([parent, child]) => [child, parent])),
    isPartial: false,
    settledCost: tree.metrics.cost,
    late: 0,
    costRatio: 1,
    age: 0,
  };
  const repaired = new Planner(network, settings).plan(
    { root: tree.root, members: [...members], failing },
    before,
    'marked',
  )?.tree;
  return { cutOff, repaired, detached: [...members].filter((id) => !repaired?.has(id)) };
}
