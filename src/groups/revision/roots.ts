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
    (v) => (tree.isMember(v) || tree.isHome(v)) && fastest[v] < Infinity && maxDegree[v] > 0,
  );
  if (others.length < 2 && !others.some((v) => tree.isHome(v))) return;
  const roomiest = others.reduce((a, b) => (maxDegree[b] > maxDegree[a] ? b : a));
  for (const root of [tree.scope.view.nodes[roomiest], tree.scope.rootNode]) {
    edit.setRoot(root);
    plan();
    if (!isAlone()) return;
  }
}

function homesOf({ tree }: Group): number[] {
  const homes = new Set(Array.from(tree.leaves?.present() ?? [], ({ home }) => home));
  homes.delete(NO_NODE);
  return [...homes];
}

/**
 * Takes a member or a home that reaches as many of the others as any. Of those it prefers one that may forward, then the
 * present root, and then the newest, which is likely to stay longest.
 */
function takeMemberAsRoot(edit: GroupEdit): void {
  const { group } = edit;
  const { tree } = group;
  const nodes = [...homesOf(group), ...group.members].reverse();
  const present = tree.scope.rootNode;
  const forwards = (node: number): boolean => tree.scope.forwards(tree.scope.slotOf(node));
  const preferredOf = (candidates: readonly number[]): number =>
    candidates.includes(present) && forwards(present)
      ? present
      : (candidates.find(forwards) ?? (candidates.includes(present) ? present : candidates[0]));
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
