import { show } from '../../errors.js';
import { noRootError } from '../../trees/problem/request.js';
import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { HomedLeaf, Homing } from '../forest/leaf-set.js';
import { NO_NODE } from '../forest/scope.js';
import { type Density, Homes } from '../homes/homes.js';
import { Cause, type Job } from '../planning/job.js';
import { GroupEdit } from './group-edit.js';
import { followLink, type NetLinkChange, netLinkChanges } from './link-changes.js';
import { followNode, followRole } from './node-changes.js';
import { PlanningRound } from './planning-round.js';
import { chooseRoot } from './roots.js';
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
    const forest = this.#forest;
    const { requests, down } = this.transaction;
    const jobOf = ({ name }: Group): Job => this.editOf(name).job;
    for (const request of requests) {
      if (request.kind === 'fail') this.#dropFromGroups(request.node);
      else if ('group' in request)
        this.editOf(request.group).requests.set(request.node, request.kind);
      else if (request.kind === 'configure' && forest.groups.has(request.name))
        this.editOf(request.name);
    }
    for (const request of requests)
      if (request.kind === 'add' || request.kind === 'fail')
        followNode(forest, request.node, down.has(request.node), jobOf);
    for (const request of requests)
      if (request.kind === 'role') followRole(forest, request.node, jobOf);
    this.links = netLinkChanges(forest, this.transaction);
    for (const link of this.links) followLink(forest, link, jobOf);
    for (const edit of this.edits.values()) edit.configure(forest.contextOf(edit.group.name));
    this.#changeMembers();
    for (const { group } of this.edits.values()) {
      const { root, senders } = group.tree.context.settings;
      if (root === undefined && !senders && !group.isEmpty)
        throw noRootError(`The group ${show(group.name)}`);
    }
  }

  /** With `improves`, the time that is left goes to the trees that earlier calls had no time for. */
  plan(improves: boolean): void {
    new PlanningRound(this.#forest, this).run(improves);
  }

  /** After a restore, has the trees repaired that no longer fit, and those that are `worse` than when they were saved. */
  recheck(worse: ReadonlySet<Group>): void {
    const { groups, homes, fixedRoot, settings } = this.#forest;
    const isBroken = (tree: GroupTree): boolean =>
      [tree.followScope([]), tree.cutUnfitEdges()].includes(true);
    if (homes && settings.guidesHomes) homes.tree.scope.setRoot(fixedRoot);
    if (homes && (isBroken(homes.tree) || homes.tree.live.overload > 0))
      homes.job.raise(Cause.NETWORK);
    for (const group of groups.values()) {
      const { tree } = group;
      const edit = this.editOf(group.name);
      const { root } = tree.context.settings;
      const slot = tree.scope.root;
      // A function that is given the homes chooses again when those change.
      const keepsRoot =
        root === undefined
          ? tree.isMember(slot) || tree.isHome(slot) || tree.senders?.sends[slot] === 1
          : typeof root === 'function' && tree.leaves !== undefined;
      if (slot < 0 || !keepsRoot) chooseRoot(this.#forest, edit, this.transaction.down);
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
    this.#forest.usage?.suspects.clear();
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
      edit = new GroupEdit(forest.groups.get(name) ?? forest.newGroup(name));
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
      forest.usage?.moveLeaf(leaf.node, leaf.home, NO_NODE);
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

  /** Gives a leaf its new homing, in all its groups. */
  moveLeaf(leaf: HomedLeaf, homing: Homing, cause: Cause): void {
    const edits = leaf.groups.map((name) => this.editOf(name));
    const hasOtherHome = homing.home !== leaf.home;
    for (const { group } of edits) group.tree.leaves?.discount(leaf);
    if (hasOtherHome) this.#forest.usage?.moveLeaf(leaf.node, leaf.home, homing.home);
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
}
