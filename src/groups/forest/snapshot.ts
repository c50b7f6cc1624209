import type { LinkInput } from '../../network/model/values.js';
import { EstimatingView } from '../../network/views/estimating-view.js';
import { optionFor } from '../../trees/problem/options.js';
import { PairRoutes } from '../../trees/problem/pair-routes.js';
import {
  type Unattainable,
  unattainableAmong,
  unattainableFor,
} from '../../trees/result/measure.js';
import { Tree } from '../../trees/result/tree.js';
import type { TreeNode } from '../../trees/result/tree-paths.js';
import type { Transaction } from '../revision/transaction.js';
import type { Group } from './group.js';
import { NO_NODE } from './scope.js';

/** A member in the tree, with what its limits rest on. */
interface Terminal {
  readonly maxDelay: number;
  readonly fastest: number;
  readonly fewestHops: number;
}

const NO_LINK: LinkInput = { delay: 0 };

/** A group's tree as a value, with its homed leaves. Its edges come in the order that `buildTree` would give them. Inside a batch, links weigh what they did before it. */
export function snapshotOf(group: Group, batch?: Transaction): Tree {
  const { senders, context } = group.tree;
  const { network, settings } = context;
  const { stretch, maxHops } = settings;
  const terminals = terminalsOf(group);
  const { nodes, indices } = nodesOf(group, terminals, batch);
  const routes = senders
    ? [
        stretch.isBound && !stretch.isAim
          ? new PairRoutes(senders.pairs().pairs).farthest().length
          : 0,
      ]
    : Array.from(terminals.values(), ({ fastest }) => fastest).filter((delay) => delay < Infinity);
  const reference = stretch.referenceOf(routes);
  const limitOf = (node: number): number => {
    const { maxDelay, fastest } = terminals.get(node) as Terminal;
    return stretch.isAim
      ? maxDelay
      : Math.min(maxDelay, stretch.limit(senders ? 0 : fastest, reference));
  };
  const limits = {
    maxDelay: (place: number) => limitOf(indices[place]),
    maxDegree: (place: number) => optionFor(settings, 'maxDegree', nodes[place].id),
    maxHops: () => maxHops,
  };
  const unattainable = (): Unattainable[] => {
    const attached = new Set(nodes.map(({ id }) => id));
    const pairs = senders?.pairs().pairs;
    const bounds = pairs
      ? unattainableAmong(pairs, (v) => limitOf(network.indexOf(pairs.links.ids[v])), maxHops)
      : Array.from(network.sortByArrival(Int32Array.from(terminals.keys()))).flatMap((node) =>
          unattainableFor(
            network.idOf(node),
            { maxDelay: limitOf(node), maxHops },
            terminals.get(node) as Terminal,
          ),
        );
    return bounds.filter(({ node }) => attached.has(node));
  };
  return new Tree(nodes, limits, undefined, unattainable);
}

/** The tree's nodes, parents first, and their indices in the network. */
function nodesOf(group: Group, members: ReadonlyMap<number, Terminal>, batch?: Transaction) {
  const { network, settings } = group.tree.context;
  const { scope } = group.tree;
  const { view } = scope;
  const senders = group.senderNodes();
  const parents = new Map<number, number>();
  group.forEachEdge((parent, child) => parents.set(child, parent));
  const linkOf = (from: number, to: number): LinkInput =>
    batch?.linkBefore(from, to) ??
    network.adjacency.given(from, to) ??
    (view instanceof EstimatingView ? view.estimate(view.slotOf(from), view.slotOf(to)) : NO_LINK);

  const indices: number[] = [];
  const places = new Map<number, number>();
  const nodes: TreeNode[] = [];
  const append = (node: number): void => {
    const parent = parents.get(node);
    const slot = scope.slotOf(node);
    const [sends, receives] = [senders.has(node), members.has(node)];
    const relay = !sends && !receives && (parent !== undefined || settings.root === undefined);
    const down = parent === undefined ? NO_LINK : linkOf(parent, node);
    const up = parent === undefined ? NO_LINK : linkOf(node, parent);
    places.set(node, indices.push(node) - 1);
    nodes.push({
      id: network.idOf(node),
      parent: parent === undefined ? -1 : (places.get(parent) as number),
      delay: down.delay,
      cost: down.cost ?? down.delay,
      upDelay: up.delay,
      upCost: up.cost ?? up.delay,
      relay,
      sends,
      receives,
      rent: relay ? optionFor(settings, 'rent', network.idOf(node)) : 0,
      hopDelay: slot < 0 ? 0 : view.hopDelay[slot],
    });
  };
  append(group.root);
  const attached = network.sortByArrival(
    Int32Array.from([...members.keys(), ...senders]).filter((node) => parents.has(node)),
  );
  for (const forwards of [true, false]) {
    for (const member of attached) {
      if ((view.roles[scope.slotOf(member)]?.canForward ?? false) !== forwards) continue;
      const way: number[] = [];
      for (let node = member; !places.has(node); node = parents.get(node) as number) way.push(node);
      for (const node of way.reverse()) append(node);
    }
  }
  return { nodes, indices };
}

/** By index: all members, but not the root if that alone sends. */
function terminalsOf({ members, tree, root }: Group): Map<number, Terminal> {
  const { scope, senders, context } = tree;
  const hopsTo = (slot: number): number =>
    slot < 0 ? Infinity : (scope.fewestHops?.distance[slot] ?? 0);
  const terminals = new Map<number, Terminal>();
  for (const node of members) {
    const slot = scope.slotOf(node);
    const maxDelay = tree.maxDelays[slot];
    if (node !== root || senders)
      terminals.set(node, {
        maxDelay,
        fastest: scope.fastest.distance[slot],
        fewestHops: hopsTo(slot),
      });
  }
  for (const leaf of tree.leaves?.present() ?? []) {
    if (leaf.node === root && !senders) continue;
    let fewestHops = scope.fewestHops ? Infinity : 0;
    for (const other of scope.fewestHops ? context.network.adjacency.neighbours(leaf.node) : []) {
      const slot = scope.slotOf(other);
      if (scope.view.roles[slot]?.canForward) fewestHops = Math.min(fewestHops, hopsTo(slot) + 1);
    }
    const maxDelay = tree.maxDelayOf(leaf);
    terminals.set(leaf.node, { maxDelay, fastest: tree.routeOf(leaf), fewestHops });
  }
  return terminals;
}

/** The bounds that a group's tree misses, and the members that it leaves out though they have a route. */
export function faultsOf(group: Group): number {
  if (group.root === NO_NODE) return 0;
  const tree = group.snapshot ?? snapshotOf(group);
  let faults = tree.violations.length;
  if (group.detached.length === 0) return faults;
  for (const [node, { fastest }] of terminalsOf(group))
    if (fastest < Infinity && !tree.has(group.tree.context.network.idOf(node))) faults++;
  return faults;
}
