import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { HomedLeaf, Homing, LeafSet } from '../forest/leaf-set.js';
import { NO_NODE, type Scope } from '../forest/scope.js';
import { type Density, Homes } from '../homes/homes.js';
import { Cause, LEEWAY } from '../planning/job.js';
import { GroupEdit } from './group-edit.js';
import { followLink, type NetLinkChange, netLinkChanges } from './link-changes.js';
import type { Transaction } from './transaction.js';

/**
 * One transaction on its way through a forest. `apply` brings the scopes and the members up to date, and `plan` the
 * trees. All of that goes into the journal. `commit` then makes it final, or `recover` follows its undoing.
 */
export class Revision {
  readonly edits = new Map<string, GroupEdit>();
  links: readonly NetLinkChange[] = [];
  density: Density;
  readonly transaction: Transaction;
  readonly #forest: Forest;

  constructor(forest: Forest, transaction: Transaction) {
    this.#forest = forest;
    this.transaction = transaction;
    this.density = forest.density;
  }

  /** Whether links have wavered, and nothing else has happened. */
  get isOnlyJitter(): boolean {
    const { requests } = this.transaction;
    return (
      requests.length > 0 &&
      requests.every(({ kind }) => kind === 'link') &&
      this.links.every(({ movement }) => movement === 'jitter')
    );
  }

  apply(): void {
    const { requests } = this.transaction;
    for (const request of requests) {
      if (request.kind === 'fail') this.#dropFromGroups(request.node);
      else if ('group' in request)
        this.editOf(request.group).requests.set(request.node, request.kind);
    }
    for (const request of requests)
      if (request.kind === 'add' || request.kind === 'fail') this.#followNode(request.node);
    this.links = netLinkChanges(this.#forest, this.transaction);
    for (const link of this.links)
      followLink(this.#forest, link, ({ name }) => this.editOf(name).job);
    this.#changeMembers();
  }

  /** With `improves`, the time that is left goes to the trees that earlier calls had no time for. */
  plan(improves: boolean): void {
    const { planner, homes, backlog, serverScope } = this.#forest;
    planner.beginCall();
    if (improves && homes?.tree.hasBacklog) homes.job.raise(Cause.BACKLOG);
    this.#planEdits();
    for (const { name } of improves ? backlog : []) {
      if (!planner.hasTime) break;
      const edit = this.editOf(name);
      edit.job.raise(Cause.BACKLOG);
      planner.chargeTrees(1);
      this.#planGroup(edit);
    }
    if (homes?.hasJob) this.#planEdits();
    if (homes?.tree.hasLateness && this.edits.size > 0 && !this.isOnlyJitter) {
      homes.loosen((leaf) => this.#tightestReference(leaf));
      if (homes.hasJob) this.#planEdits();
    }
    // No tree need have asked for the servers' routes, and the changes to them must not pile up.
    serverScope.update();
  }

  /** After a restore, has the trees repaired that no longer fit, and those that are `worse` than when they were saved. */
  recheck(worse: ReadonlySet<Group>): void {
    const { groups, homes, fixedRoot, settings } = this.#forest;
    const isBroken = (tree: GroupTree): boolean =>
      [tree.followScope([]), tree.cutUnfitEdges()].includes(true);
    if (homes && typeof settings.root === 'string') homes.tree.scope.setRoot(fixedRoot);
    if (homes && (isBroken(homes.tree) || homes.tree.live.overload > 0))
      homes.job.raise(Cause.NETWORK);
    for (const group of groups.values()) {
      const { tree } = group;
      const edit = this.editOf(group.name);
      // A function that is given the homes chooses again when those change.
      if (tree.scope.root < 0 || !tree.leaves || typeof settings.root === 'string')
        this.#chooseRoot(edit);
      if (isBroken(tree) || worse.has(group)) edit.job.raise(Cause.NETWORK);
      if (tree.leaves && worse.has(group)) homes?.job.raise(Cause.NETWORK);
    }
  }

  /** Works out anew what follows from the trees and the network, once the journal has put those back. */
  recover(): void {
    const { serverScope, homes, planner } = this.#forest;
    serverScope.recover();
    homes?.recover();
    planner.builder.shared.clear();
    for (const edit of this.edits.values()) {
      const { tree } = edit.group;
      edit.undoLeaves();
      if (!tree.scope.isShared) tree.scope.recover();
      tree.reweighAll();
      tree.updateGoal();
      tree.leaves?.takeChangedHomes();
    }
  }

  editOf(name: string): GroupEdit {
    let edit = this.edits.get(name);
    if (!edit) {
      const forest = this.#forest;
      edit = new GroupEdit(forest, forest.groups.get(name) ?? forest.newGroup(name));
      this.edits.set(name, edit);
    }
    return edit;
  }

  #dropFromGroups(node: number): void {
    const forest = this.#forest;
    for (const { name } of forest.groupsAt(node)) this.editOf(name).requests.set(node, 'leave');
    for (const name of forest.homes?.leafAt(node)?.groups ?? [])
      this.editOf(name).requests.set(node, 'leave');
    for (const { requests } of this.edits.values())
      if (requests.has(node)) requests.set(node, 'leave');
  }

  /** Takes in a node that has been added, has joined the pool or has failed. */
  #followNode(node: number): void {
    const forest = this.#forest;
    const { network, settings, servers, journal, homes } = forest;
    const isDown = this.transaction.down.has(node);
    if (typeof settings.root === 'function')
      for (const group of forest.groups.values())
        if (group.root === (isDown ? node : NO_NODE))
          this.editOf(group.name).job.raise(Cause.MEMBERS);
    const isServer = !isDown && forest.isServer(network.idOf(node));
    if (isServer === servers.has(node)) return;

    journal.record(() => (isServer ? servers.delete(node) : servers.add(node)));
    if (isServer) servers.add(node);
    else servers.delete(node);
    const follow = (scope: Scope): void => {
      if (!isServer) scope.remove(scope.slotOf(node));
      else if (node === forest.fixedRoot) scope.setRoot(node);
      else scope.addServer(node);
    };
    const isOfUse = isServer && network.adjacency.count[node] > 0;
    forest.planner.builder.shared.clear();
    follow(forest.serverScope);
    if (homes) follow(homes.tree.scope);
    homes?.onServersChanged(isOfUse);
    for (const { name, tree } of forest.groups.values()) {
      const { job } = this.editOf(name);
      if (!tree.scope.isShared) follow(tree.scope);
      if (!isOfUse) continue;
      tree.reweighAll();
      job.raise(Cause.NETWORK);
      job.centres.push(tree.scope.slotOf(node));
      for (const member of tree.live.goal.members) job.movable.push(member);
    }
  }

  /** Carries out the requests that are no repeats. One who is in a group already, in either role, stays as it is. */
  #changeMembers(): void {
    const forest = this.#forest;
    const leftLeaves: HomedLeaf[] = [];
    let { leaves, groups, subscriptions } = forest.density;
    for (const edit of this.edits.values()) {
      if (edit.requests.size === 0) continue;
      const { tree } = edit.group;
      const [joining, leaving]: number[][] = [[], []];
      const leafCount = tree.leaves?.size ?? 0;
      for (const [node, request] of edit.requests) {
        const leaf = forest.homes?.leafAt(node);
        if (leaf && tree.leaves?.has(leaf)) {
          if (request !== 'leave') continue;
          edit.removeLeaf(leaf);
          leftLeaves.push(leaf);
        } else if (edit.isMember(node)) {
          if (request === 'leave') leaving.push(node);
        } else if (request === 'join') joining.push(node);
        else if (request === 'join as leaf') {
          edit.addLeaf(leaf ?? this.#homes().add(node));
          if (!leaf) leaves++;
        }
      }
      if (joining.length + leaving.length > 0) edit.changeMembers(joining, leaving);
      subscriptions += (tree.leaves?.size ?? 0) - leafCount;
      groups += Math.sign(tree.leaves?.size ?? 0) - Math.sign(leafCount);
    }
    for (const leaf of leftLeaves) {
      if (leaf.groups.length > 0 || !forest.homes?.leafAt(leaf.node)) continue;
      forest.homes.remove(leaf);
      leaves--;
    }
    this.density = { leaves, groups, subscriptions };
  }

  #homes(): Homes {
    const forest = this.#forest;
    if (!forest.homes) {
      forest.journal.record(() => {
        forest.homes = undefined;
      });
      forest.homes = new Homes(forest, forest.fixedRoot);
    }
    return forest.homes;
  }

  /** Homes come first, since the groups' trees must reach them. A group may then find that a leaf needs a faster home. */
  #planEdits(): void {
    const { homes, planner, hasPeers } = this.#forest;
    do {
      if (homes?.hasJob) {
        const cause = homes.job.cause === Cause.JITTER ? Cause.JITTER : Cause.LEAVES;
        homes.tree.keepsPlaceAtRoot = hasPeers;
        homes.plan(planner, this.density, (leaf, homing) => this.moveLeaf(leaf, homing, cause));
      }
      for (const edit of this.edits.values()) if (edit.hasJob) planner.chargeTrees(1);
      for (const edit of this.edits.values()) this.#planGroup(edit);
    } while (homes?.hasJob);
  }

  /** Gives a leaf its new homing, in all its groups. */
  moveLeaf(leaf: HomedLeaf, homing: Homing, cause: Cause): void {
    const edits = leaf.groups.map((name) => this.editOf(name));
    const hasOtherHome = homing.home !== leaf.home;
    for (const { group } of edits) group.tree.leaves?.discount(leaf);
    leaf.home = homing.home;
    leaf.delay = homing.delay;
    leaf.fastest = homing.fastest;
    leaf.unavoidableDelay = homing.unavoidableDelay;
    for (const edit of edits) {
      edit.group.tree.leaves?.count(leaf);
      edit.job.raise(hasOtherHome ? Cause.LEAVES : cause);
      if (hasOtherHome && edit.group.version > 0) edit.movedLeaves.push(leaf);
    }
  }

  #planGroup(edit: GroupEdit): void {
    if (!edit.hasJob) return;
    const { settings, homes, planner } = this.#forest;
    const { tree } = edit.group;
    const { leaves } = tree;
    if (leaves) for (const home of leaves.takeChangedHomes()) edit.job.onTerminalChanged(home);
    const hasOwnRoot = typeof settings.root === 'function';
    if (hasOwnRoot && edit.job.cause === Cause.MEMBERS) this.#chooseRoot(edit);
    const job = edit.takeJob();
    if (!homes || !leaves || hasOwnRoot) {
      planner.plan(tree, job);
      return;
    }

    job.fallback = () => homes.backboneIn(tree.scope);
    // The tree of homes is nearly the tree of a group that has most of the leaves.
    job.isFallbackPromising =
      settings.strategy === 'repair' && 2 * leaves.size > this.density.leaves;
    if (job.isFallbackPromising && job.cause === Cause.LEAVES) job.raise(Cause.NETWORK);
    if (job.cause <= Cause.LEAVES && tree.scope.removed.length === 0 && tree.servesLeaves()) return;
    planner.plan(tree, job);
    this.#askForFasterHomes(tree, leaves, job.cause);
  }

  /** The shortest reference route among a leaf's groups. */
  #tightestReference({ groups }: HomedLeaf): number {
    let tightest = Infinity;
    for (const name of groups) {
      const { tree } = this.edits.get(name)?.group ?? (this.#forest.groups.get(name) as Group);
      if (tree.leaves?.mayHaveOtherReference) tree.updateGoal(1, true);
      tightest = Math.min(tightest, tree.reference);
    }
    return tightest;
  }

  #chooseRoot(edit: GroupEdit): void {
    const { settings, fixedRoot } = this.#forest;
    const root = typeof settings.root === 'function' ? edit.askForRoot(settings.root) : fixedRoot;
    edit.setRoot(this.transaction.down.has(root) ? NO_NODE : root);
  }

  /** A group whose members are all near the root has tighter stretch limits than the homes were chosen for. */
  #askForFasterHomes(tree: GroupTree, leaves: LeafSet, cause: Cause): void {
    if (!tree.hasLateLeaf()) return;
    const leeway = cause === Cause.JITTER ? LEEWAY : 1;
    tree.updateGoal(leeway, true);
    for (const leaf of leaves.present()) {
      const limit = leaves.limitOf(leaf, leaf.fastest, leeway);
      const home = tree.scope.slotOf(leaf.home);
      if (home >= 0 && tree.live.depth[home] + leaf.delay > limit)
        this.#homes().tighten(
          leaf,
          leaves.reference,
          limit,
          cause === Cause.JITTER ? cause : Cause.NETWORK,
        );
    }
  }
}
