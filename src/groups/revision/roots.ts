// Chooses a group's root: the manager's own, the one that a function names, or with senders and no root, a member.
import { toId } from '../../ids.js';
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import { NO_NODE } from '../forest/scope.js';
import type { GroupEdit } from './group-edit.js';

/** A root may be any node. It is `NO_NODE` if that is `down`, or not in the network. */
export function chooseRoot(forest: Forest, edit: GroupEdit, down: ReadonlySet<number>): void {
  const { network } = forest;
  const { group } = edit;
  const { root } = group.tree.context.settings;
  if (root === undefined) takeMemberAsRoot(edit);
  else if (typeof root === 'string') edit.setRoot(forest.fixedRoot);
  else {
    const idOf = (node: number): string => network.idOf(node);
    const ids = [...new Set([...group.members.map(idOf), ...homesOf(group).map(idOf).sort()])];
    const id = ids.length > 0 ? toId(root(group.name, ids)) : undefined;
    const node = id !== undefined && network.hasNode(id) ? network.indexOf(id) : NO_NODE;
    edit.setRoot(down.has(node) ? NO_NODE : node);
  }
}

/**
 * If a group has no root of its own and the limits have left its present one alone, tries another. `plan` plans the tree
 * for the root that it then has.
 */
export function replaceLoneRoot(edit: GroupEdit, plan: () => void): void {
  const { tree } = edit.group;
  const isAlone = (): boolean => tree.scope.root >= 0 && tree.live.degree[tree.scope.root] === 0;
  if (tree.context.settings.root !== undefined || !isAlone() || tree.isHome(tree.scope.root))
    return;
  const { members, fastest, maxDegree } = tree.live.goal;
  const others = members.filter(
    (v) => (tree.senders?.count[v] ?? 0) > 0 && fastest[v] < Infinity && maxDegree[v] > 0,
  );
  if (others.length === 0 || (members.length < 2 && !tree.isHome(others[0]))) return;
  const roomiest = others.reduce((a, b) => (maxDegree[b] > maxDegree[a] ? b : a));
  for (const root of [tree.scope.view.nodes[roomiest], tree.scope.rootNode]) {
    edit.setRoot(root);
    plan();
    if (!isAlone()) return;
  }
}

/** Where the senders are listed: those that take part in a group, with each homed leaf's home in its place. */
function listedSendersOf({ tree, members, isEmpty }: Group): number[] {
  const { network, settings, servers } = tree.context;
  const { senders } = settings;
  if (senders === 'all' || isEmpty) return [];
  const sends = (node: number): boolean => senders?.has(network.idOf(node)) === true;
  const leaves = [...(tree.leaves?.present() ?? [])].filter(
    ({ node, home }) => sends(node) && home !== NO_NODE,
  );
  return [...[...servers, ...members].filter(sends), ...leaves.map(({ home }) => home)];
}

function homesOf({ tree }: Group): number[] {
  const homes = new Set(Array.from(tree.leaves?.present() ?? [], ({ home }) => home));
  homes.delete(NO_NODE);
  return [...homes];
}

/**
 * Takes a member, a home or a server that sends, which reaches as many of the others as any. Of those it prefers a sender,
 * without which a tree would carry nothing; then one that may forward; then the present root; and then the newest, which is
 * likely to stay longest.
 */
function takeMemberAsRoot(edit: GroupEdit): void {
  const { group } = edit;
  const { tree } = group;
  const sending = listedSendersOf(group);
  const nodes = [...new Set([...sending, ...homesOf(group), ...group.members])].reverse();
  const present = tree.scope.rootNode;
  const forwards = (node: number): boolean => tree.scope.forwards(tree.scope.slotOf(node));
  const preferredOf = (all: readonly number[]): number => {
    const candidates =
      sending.length > 0 && all.some((node) => sending.includes(node))
        ? all.filter((node) => sending.includes(node))
        : all;
    if (candidates.includes(present) && forwards(present)) return present;
    return candidates.find(forwards) ?? (candidates.includes(present) ? present : candidates[0]);
  };
  let best = { root: NO_NODE, reached: 0 };
  for (let left = nodes; left.length > best.reached; ) {
    const root = preferredOf(left);
    edit.setRoot(root);
    const { scope } = tree;
    scope.update();
    const isReached = (node: number): boolean =>
      scope.fastest.distance[scope.slotOf(node)] < Infinity;
    const reached = nodes.filter(isReached).length;
    if (reached > best.reached) best = { root, reached };
    left = left.filter((node) => node !== root && !isReached(node));
  }
  edit.setRoot(best.root);
}
