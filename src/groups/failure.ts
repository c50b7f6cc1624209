import { ArborcastError } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { checkOptions, checkValue, rule } from '../options.js';
import { buildTree, requestedProblem, TREE_RULES, type TreeOptions } from '../trees/build.js';
import { Tree } from '../trees/result/tree.js';
import { Forest } from './forest/forest.js';
import { snapshotOf } from './forest/snapshot.js';
import { load, repairLoaded } from './saved/restore.js';
import { settingsOf, withArrays } from './settings.js';

/** What becomes of a tree when one of its nodes fails. */
export interface Failure {
  /** The members that got updates through it. */
  readonly cutOff: readonly string[];
  /** The tree as a `GroupManager` would repair it; undefined if the node is the root and nobody else sends. */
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
  const { members: listed, relays: offered, symmetric, ...constraints } = withArrays(options);
  const relays = [...(offered ?? network.nodes())];
  if (symmetric)
    throw new ArborcastError(
      'INVALID_OPTION',
      'simulateFailure takes no `symmetric`. Give that option to the network.',
    );
  const failing = toId(node);
  const members = new Set(Array.from(listed, toId));
  const given = [...members];
  members.delete(failing);
  const cutOff = cutOffBy(tree, failing).filter((id) => members.has(id));
  const isLast = tree.edges.length === 0 || tree.senders.every((id) => id === failing);
  if (failing === tree.root && isLast) return { cutOff, repaired: undefined, detached: cutOff };

  // The limits stay those of the tree: the loss of a fast relay must not loosen a stretch.
  const { problem } = requestedProblem(network, { ...constraints, members: given, relays });
  const limits = new Map(
    Array.from(problem.receivers, (v) => [problem.graph.ids[v], problem.maxDelayOf(v)]),
  );
  const settings = settingsOf(network, {
    ...constraints,
    // A sender that is no member takes part as a server.
    pool: [
      ...relays,
      ...tree.senders.filter((id) => id !== tree.root || constraints.root === undefined),
    ],
    root: constraints.senders !== undefined && failing === tree.root ? undefined : constraints.root,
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
    ? snapshotOf(mended)
    : buildTree(network, { root: tree.root, members: [], relays: [] });
  return { cutOff, repaired, detached: [...members].filter((id) => !repaired.has(id)) };
}

/** The nodes to which a node passes its own messages or those of another sender. */
function cutOffBy(tree: Tree, node: string): string[] {
  const senders = new Set(tree.senders);
  const branches = tree.nextHops(node).map((first) => {
    const ways = [[first, node]];
    for (const [id, from] of ways)
      for (const next of tree.nextHops(id, from)) ways.push([next, id]);
    return ways.map(([id]) => id);
  });
  const sending = branches.filter((ids) => ids.some((id) => senders.has(id)));
  return branches
    .filter((ids) => senders.has(node) || sending.some((other) => other !== ids))
    .flat();
}
