import { ArborcastError } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { checkOptions, checkValue, rule } from '../options.js';
import { buildTree, requestedProblem, TREE_RULES, type TreeOptions } from '../trees/build.js';
import { Tree } from '../trees/result/tree.js';
import { Forest } from './forest/forest.js';
import { snapshotOf } from './forest/snapshot.js';
import { settingsOf } from './options.js';
import { load, repairLoaded } from './saved/restore.js';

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
  const { members: listed, relays: offered, symmetric, ...constraints } = options;
  const relays = [...(offered ?? network.nodes())];
  const leaves =
    typeof options.leaves === 'function' ? options.leaves : [...(options.leaves ?? [])];
  if (symmetric)
    throw new ArborcastError(
      'INVALID_OPTION',
      'simulateFailure takes no `symmetric`. Give that option to the network.',
    );
  const failing = toId(node);
  const members = new Set(Array.from(listed, toId));
  const given = [...members];
  members.delete(failing);
  const below = [...tree.children(failing)];
  for (const id of below) for (const child of tree.children(id)) below.push(child);
  const cutOff = below.filter((id) => members.has(id));
  if (failing === tree.root) return { cutOff, repaired: undefined, detached: cutOff };

  // The limits stay those of the tree: the loss of a fast relay must not loosen a stretch.
  const problem = requestedProblem(network, { ...options, members: given, relays, leaves });
  const limits = new Map(
    Array.from(problem.members, (v) => [problem.graph.ids[v], problem.maxDelayOf(v)]),
  );
  const settings = settingsOf(network, {
    ...constraints,
    pool: relays,
    leaves,
    maxDelay: (id) => limits.get(id) ?? Infinity,
    maxStretch: Infinity,
    strategy: 'repair',
  });
  const forest = new Forest(network, settings);
  const group = {
    name: '',
    root: tree.root,
    members: given,
    leaves: [],
    edges: tree.edges,
    faults: 0,
  };
  load(forest, { servers: [], groups: [group], homes: [], references: [] });
  repairLoaded(forest, [network.indexOf(failing)], new Set());
  const mended = forest.groups.get('');
  const repaired = mended
    ? snapshotOf(forest, mended)
    : buildTree(network, { root: tree.root, members: [], relays: [] });
  return { cutOff, repaired, detached: [...members].filter((id) => !repaired.has(id)) };
}
