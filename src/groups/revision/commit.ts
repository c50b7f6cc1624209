// Makes a revision final, and reads from the journal what has changed.
import type { JournalledTree } from '../../trees/live/journal.js';
import type { Edge } from '../../trees/result/tree.js';
import type { Change, Connection } from '../change.js';
import type { Forest } from '../forest/forest.js';
import { type Group, NOBODY } from '../forest/group.js';
import type { HomedLeaf, LeafSet } from '../forest/leaf-set.js';
import { NO_NODE } from '../forest/scope.js';
import type { GroupEdit } from './group-edit.js';
import type { Revision } from './revision.js';

/** The edges that a group has gained and lost, each as two indices: the parent's, then the child's. */
interface Difference {
  readonly added: number[];
  readonly removed: number[];
}

/** Nothing here throws, or calls the user's functions. */
export function commit(forest: Forest, revision: Revision): Change[] {
  const { network, ledger, homes } = forest;
  findTouchedSlots(forest, revision);
  const idOf = (node: number): string => network.idOf(node);
  const changes: Change[] = [];
  const losses: { removed: number[]; closed: Connection[] }[] = [];
  for (const edit of revision.edits.values()) {
    const { group } = edit;
    const difference = { added: [], removed: [] };
    const former = { root: group.root, detached: group.detached };
    commitEdges(edit, difference);
    if (group.tree.leaves) commitLeaves(edit, group.tree.leaves, difference);
    commitGroup(forest, edit);
    const { added, removed }: Difference = difference;
    const isSame =
      !edit.hasOtherMembers &&
      added.length + removed.length === 0 &&
      group.root === former.root &&
      group.detached.length === former.detached.length &&
      group.detached.every((id, i) => id === former.detached[i]);
    if (isSame) continue;

    const [opened, closed]: Connection[][] = [[], []];
    const addedEdges = toEdges(forest, added);
    for (let i = 0; i < added.length; i += 2)
      if (ledger.add(added[i], added[i + 1])) opened.push(addedEdges[i / 2]);
    losses.push({ removed, closed });
    group.version = ++forest.version;
    changes.push({
      group: group.name,
      version: forest.version,
      root: group.root === NO_NODE ? undefined : idOf(group.root),
      formerRoot: former.root === NO_NODE ? undefined : idOf(former.root),
      joined: edit.joined.map(idOf),
      left: edit.left.map(idOf),
      added: addedEdges,
      removed: toEdges(forest, removed),
      opened,
      closed,
      detached: group.detached,
    });
  }
  // Only now, so that a connection which passes from one tree to another, or is turned round, stays open.
  for (const [index, { removed, closed }] of losses.entries())
    for (let i = 0; i < removed.length; i += 2)
      if (ledger.remove(removed[i], removed[i + 1])) closed.push(changes[index].removed[i / 2]);

  for (const { low, high, before, movement } of revision.links) {
    forest.drift.commit(low, high, before, movement);
    // A leaf's link may change a tree's figures and nothing else.
    for (const name of (homes?.leafAt(low) ?? homes?.leafAt(high))?.groups ?? [])
      (forest.groups.get(name) as Group).snapshot = undefined;
  }
  forest.serverScope.commit();
  homes?.tree.scope.commit();
  forest.density = revision.density;
  forest.usage?.suspects.clear();
  forest.journal.clear();
  const { requests, down, afterwards } = revision.transaction;
  for (const request of down.size > 0 ? requests : []) {
    if (request.kind === 'fail' && down.has(request.node))
      forest.drift.forget(request.node, request.links.neighbours);
    if (request.kind === 'link' && down.has(request.high))
      forest.drift.forget(request.high, [request.low]);
  }
  for (const run of afterwards) run();
  return changes;
}

function findTouchedSlots({ journal, homes }: Forest, { edits }: Revision): void {
  const byTree = new Map<JournalledTree, number[]>();
  for (const edit of edits.values()) byTree.set(edit.group.tree.live, edit.touchedSlots);
  let current: JournalledTree | undefined;
  let slots: number[] | undefined;
  journal.forEachEdge((tree, slot) => {
    if (tree !== current) {
      current = tree;
      slots = byTree.get(tree);
    }
    if (slots) slots.push(slot);
    else homes?.commitEdge(slot);
  });
}

function commitEdges({ group, touchedSlots }: GroupEdit, { added, removed }: Difference): void {
  const { live, scope } = group.tree;
  const { parent } = live;
  const { formerParent } = live.goal;
  const { nodes } = scope.view;
  live.moved = 0;
  let hasNewEdges = false;
  for (const v of touchedSlots) {
    if (formerParent[v] === parent[v]) continue;
    if (formerParent[v] >= 0) removed.push(nodes[formerParent[v]], nodes[v]);
    formerParent[v] = -1;
    hasNewEdges ||= parent[v] >= 0;
  }
  if (!hasNewEdges) return;
  const parentsFirst = live.subtree(scope.root);
  for (let i = 1; i < parentsFirst.length; i++) {
    const v = parentsFirst[i];
    if (formerParent[v] === parent[v]) continue;
    added.push(nodes[parent[v]], nodes[v]);
    formerParent[v] = parent[v];
  }
}

function commitLeaves(edit: GroupEdit, leaves: LeafSet, { added, removed }: Difference): void {
  const { group } = edit;
  const { tree, detachedLeaves } = group;
  const { parents, leaving } = leaves;
  for (const leaf of leaving) {
    const parent = parents.get(leaf) as number;
    if (parent !== NO_NODE) removed.push(parent, leaf.node);
    else detachedLeaves.delete(leaf);
    parents.delete(leaf);
  }
  if (leaving.size > 0) leaving.clear();

  const root = tree.scope.rootNode;
  let lacksHome = false;
  const { depth } = tree.live;
  for (let v = 0; v < tree.slotCount; v++)
    lacksHome ||= leaves.countAt(v) > 0 && depth[v] === Infinity;
  const update = (leaf: HomedLeaf): void => {
    const from = parents.get(leaf) as number;
    const isRoot = leaf.node === root;
    const to = isRoot || (lacksHome && !tree.reaches(leaf.home)) ? NO_NODE : leaf.home;
    if (to === NO_NODE && !isRoot) detachedLeaves.add(leaf);
    else if (from === NO_NODE) detachedLeaves.delete(leaf);
    if (from === to) return;
    if (from !== NO_NODE) removed.push(from, leaf.node);
    if (to !== NO_NODE) added.push(to, leaf.node);
    parents.set(leaf, to);
  };
  if (lacksHome || group.lacksHome || root !== group.root)
    for (const leaf of parents.keys()) update(leaf);
  else for (const touched of [edit.joinedLeaves, edit.movedLeaves]) touched.forEach(update);
  group.lacksHome = lacksHome;
  if (parents.size === 0) tree.leaves = undefined;
}

/** Brings up to date what the group and the forest remember of each other. */
function commitGroup(forest: Forest, edit: GroupEdit): void {
  const { network, groups, backlog } = forest;
  const { group } = edit;
  const { tree, isEmpty, root: formerRoot } = group;
  group.root = isEmpty ? NO_NODE : tree.scope.rootNode;
  group.snapshot = undefined;
  const index = (node: number): void =>
    forest.setGroupAt(node, group, node === group.root || edit.isMember(node));
  if (edit.hasOtherPeers) for (const node of edit.requests.keys()) index(node);
  if (group.root !== formerRoot && !tree.scope.isShared)
    for (const node of [formerRoot, group.root]) if (node !== NO_NODE) index(node);

  const detached =
    group.members.length === 0 || tree.isWhole
      ? []
      : group.members.filter((node) => !tree.reaches(node));
  for (const { node } of group.detachedLeaves) detached.push(node);
  group.detached =
    detached.length > 0 ? Object.freeze(detached.map((node) => network.idOf(node))) : NOBODY;

  if (!tree.scope.isShared) tree.scope.commit();
  if (isEmpty) groups.delete(group.name);
  else if (edit.hasOtherMembers) groups.set(group.name, group);
  forest.waiting?.commit(tree);
  if (!isEmpty && tree.hasBacklog) backlog.add(group);
  else backlog.delete(group);
}

function toEdges({ network }: Forest, ends: readonly number[]): Edge[] {
  const edges: Edge[] = [];
  for (let i = 0; i < ends.length; i += 2)
    edges.push([network.idOf(ends[i]), network.idOf(ends[i + 1])]);
  return edges;
}
