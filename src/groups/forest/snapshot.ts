import { optionFor } from '../../trees/problem/options.js';
import { type TreeNode, type Unattainable, unattainableFor } from '../../trees/result/measure.js';
import { Tree } from '../../trees/result/tree.js';
import type { Transaction } from '../revision/transaction.js';
import type { Context } from './context.js';
import type { Group } from './group.js';
import { NO_NODE } from './scope.js';

/** A member in the tree, with what its limits rest on. */
interface Terminal {
  readonly maxDelay: number;
  readonly fastest: number;
  readonly fewestHops: number;
}

/** A group's tree as a value, with its homed leaves. Its edges come in the order that `buildTree` would give them. Inside a batch, links weigh what they did before it. */
export function snapshotOf(context: Context, group: Group, batch?: Transaction): Tree {
  const { network, settings } = context;
  const { scope } = group.tree;
  const { view } = scope;
  const parents = new Map<number, number>();
  group.forEachEdge((parent, child) => parents.set(child, parent));
  const terminals = terminalsOf(context, group);
  const reference = settings.stretch.referenceOf(
    Array.from(terminals.values(), ({ fastest }) => fastest).filter((delay) => delay < Infinity),
  );

  const indices: number[] = [];
  const places = new Map<number, number>();
  const nodes: TreeNode[] = [];
  const append = (node: number): void => {
    const parent = parents.get(node);
    const slot = scope.slotOf(node);
    const relay = parent !== undefined && !terminals.has(node);
    const link =
      parent === undefined
        ? undefined
        : (batch?.linkBefore(parent, node) ?? network.adjacency.get(parent, node));
    places.set(node, indices.push(node) - 1);
    nodes.push({
      id: network.idOf(node),
      parent: parent === undefined ? -1 : (places.get(parent) as number),
      delay: link?.delay ?? 0,
      cost: link?.cost ?? link?.delay ?? 0,
      relay,
      rent: relay ? view.rentAt(slot) : 0,
      hopDelay: slot < 0 ? 0 : view.hopDelay[slot],
    });
  };
  append(group.root);
  const attached = network.sortByArrival(
    Int32Array.from(terminals.keys()).filter((node) => parents.has(node)),
  );
  for (const forwards of [true, false]) {
    for (const member of attached) {
      if ((view.roles[scope.slotOf(member)]?.canForward ?? false) !== forwards) continue;
      const way: number[] = [];
      for (let node = member; !places.has(node); node = parents.get(node) as number) way.push(node);
      for (const node of way.reverse()) append(node);
    }
  }

  const limitOf = ({ maxDelay, fastest }: Terminal): number =>
    Math.min(maxDelay, settings.stretch.limit(fastest, reference));
  const { maxHops } = settings;
  const limits = {
    maxDelay: (place: number) => limitOf(terminals.get(indices[place]) as Terminal),
    maxDegree: (place: number) => optionFor(settings, 'maxDegree', nodes[place].id),
    maxHops: () => maxHops,
  };
  const unattainable = (): Unattainable[] =>
    Array.from(attached).flatMap((index) => {
      const terminal = terminals.get(index) as Terminal;
      return unattainableFor(
        network.idOf(index),
        { maxDelay: limitOf(terminal), maxHops },
        terminal,
      );
    });
  return new Tree(nodes, limits, undefined, unattainable);
}

/** By index: all members but the root. */
function terminalsOf({ network }: Context, { members, tree, root }: Group): Map<number, Terminal> {
  const { scope } = tree;
  const hopsTo = (slot: number): number =>
    slot < 0 ? Infinity : (scope.fewestHops?.distance[slot] ?? 0);
  const terminals = new Map<number, Terminal>();
  for (const node of members) {
    const slot = scope.slotOf(node);
    const maxDelay = tree.maxDelays[slot];
    if (node !== root)
      terminals.set(node, {
        maxDelay,
        fastest: scope.fastest.distance[slot],
        fewestHops: hopsTo(slot),
      });
  }
  for (const leaf of tree.leaves?.present() ?? []) {
    if (leaf.node === root) continue;
    let fewestHops = scope.fewestHops ? Infinity : 0;
    for (const other of scope.fewestHops ? network.adjacency.neighbours(leaf.node) : []) {
      const slot = scope.slotOf(other);
      if (scope.view.roles[slot]?.canForward) fewestHops = Math.min(fewestHops, hopsTo(slot) + 1);
    }
    terminals.set(leaf.node, { maxDelay: leaf.maxDelay, fastest: tree.routeOf(leaf), fewestHops });
  }
  return terminals;
}

/** The bounds that a group's tree misses, and the members that it leaves out though they have a route. */
export function faultsOf(context: Context, group: Group): number {
  if (group.root === NO_NODE) return 0;
  const tree = group.snapshot ?? snapshotOf(context, group);
  let faults = tree.violations.length;
  if (group.detached.length === 0) return faults;
  for (const [node, { fastest }] of terminalsOf(context, group))
    if (fastest < Infinity && !tree.has(context.network.idOf(node))) faults++;
  return faults;
}
