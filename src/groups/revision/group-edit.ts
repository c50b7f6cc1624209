import { optionFor } from '../../trees/problem/options.js';
import type { Context } from '../forest/context.js';
import type { Group } from '../forest/group.js';
import { NOT_A_MEMBER } from '../forest/group-tree.js';
import { type HomedLeaf, LeafSet } from '../forest/leaf-set.js';
import { NO_NODE, type Scope } from '../forest/scope.js';
import { Cause, Job } from '../planning/job.js';
import type { GroupSettings } from '../settings.js';

/** What one transaction does to one group. Nodes are indices in the network, unless they are called slots. */
export class GroupEdit {
  readonly group: Group;
  /** The last request for each node. */
  readonly requests = new Map<number, 'join' | 'join as leaf' | 'leave'>();
  /** The net effect on the members, homed leaves included. */
  readonly joined: number[] = [];
  readonly left: number[] = [];
  /** Whether somebody who is not a homed leaf has joined or left. */
  hasOtherPeers = false;
  /** The homed leaves that have joined, and those whose homes have changed. */
  readonly joinedLeaves: HomedLeaf[] = [];
  readonly movedLeaves: HomedLeaf[] = [];
  /** The slots whose parents may have changed, from the journal. */
  readonly touchedSlots: number[] = [];
  #job: Job | undefined;

  constructor(group: Group) {
    this.group = group;
  }

  /** Brings the tree under the settings of this context. */
  configure(context: Context): void {
    const { tree, members } = this.group;
    const { network, settings } = context;
    const isSetUp = !settings.senders || tree.senders !== undefined;
    if (context === tree.context && isSetUp) return;
    this.job.raise(Cause.NETWORK);
    if (isSetUp && differsOnlyInRate(settings, tree.context.settings)) {
      tree.setRate(context);
      return;
    }
    tree.configure(context);
    for (const node of members) {
      const slot = tree.scope.view.slotOf(node);
      if (tree.scope.view.roles[slot])
        tree.setMember(slot, optionFor(settings, 'maxDelay', network.idOf(node)));
    }
    for (let v = 0; v < tree.slotCount; v++)
      tree.scope.setTerminal(v, tree.isMember(v) || tree.isHome(v));
    tree.followAll();
    tree.failedBuilds = tree.repairsUntilBuild = tree.builtFaults = 0;
    this.job.raise(Cause.MEMBERS);
    this.job.changes += tree.live.goal.members.length;
  }

  /** Takes note of a member or a home that has come or gone. */
  onTerminalChanged(slot: number): void {
    const { tree } = this.group;
    this.job.onTerminalChanged(slot);
    if (tree.scope.setTerminal(slot, tree.isMember(slot) || tree.isHome(slot))) tree.followAll();
  }

  /** What is still to be planned. Asking for it is what makes the group be planned. */
  get job(): Job {
    this.#job ??= new Job();
    return this.#job;
  }

  get hasOtherMembers(): boolean {
    return this.joined.length + this.left.length > 0;
  }

  get hasJob(): boolean {
    return this.#job !== undefined;
  }

  /** Hands the job over for planning. Whatever happens next begins another. */
  takeJob(): Job {
    const { job } = this;
    this.#job = undefined;
    return job;
  }

  isMember(node: number): boolean {
    const { tree } = this.group;
    return tree.isMember(tree.scope.view.slotOf(node));
  }

  /** Adds and removes members that are not homed leaves. A member that leaves stays in the scope if it is a server or the root. */
  changeMembers(joining: readonly number[], leaving: readonly number[]): void {
    const { group } = this;
    const { network, settings, journal, servers } = group.tree.context;
    const { tree, members: former } = group;
    journal.record(() => {
      group.members = former;
    });
    group.members = without(former, leaving).concat(joining);
    this.hasOtherPeers = true;
    for (const node of leaving) {
      this.left.push(node);
      const slot = tree.scope.view.slotOf(node);
      tree.setMember(slot, NOT_A_MEMBER);
      this.onTerminalChanged(slot);
      if (!servers.has(node) && slot !== tree.scope.root && tree.scope.slotOf(node) >= 0)
        tree.scope.remove(slot);
    }
    for (const node of joining) {
      this.joined.push(node);
      const maxDelay = optionFor(settings, 'maxDelay', network.idOf(node));
      const slot = (servers.has(node) ? tree.scope : this.ownScope()).add(node);
      tree.setMember(slot, maxDelay);
      this.onTerminalChanged(slot);
    }
  }

  addLeaf(leaf: HomedLeaf): void {
    const { tree } = this.group;
    tree.leaves ??= new LeafSet(tree);
    tree.leaves.parents.set(leaf, NO_NODE);
    tree.leaves.count(leaf);
    leaf.groups.push(this.group.name);
    this.joinedLeaves.push(leaf);
    this.joined.push(leaf.node);
    this.job.raise(Cause.LEAVES);
  }

  removeLeaf(leaf: HomedLeaf): void {
    const leaves = this.group.tree.leaves as LeafSet;
    leaves.leaving.add(leaf);
    leaves.discount(leaf);
    leaf.groups.splice(leaf.groups.indexOf(this.group.name), 1);
    this.left.push(leaf.node);
    this.job.raise(Cause.LEAVES);
  }

  /** The former root stays in the scope if it is a server or a member. */
  setRoot(root: number): void {
    const former = this.group.tree.scope.rootNode;
    if (root === former) return;
    const scope = this.ownScope();
    scope.setRoot(root);
    if (
      former !== NO_NODE &&
      !this.group.tree.context.servers.has(former) &&
      !this.isMember(former)
    )
      scope.remove(scope.slotOf(former));
    this.job.raise(Cause.MEMBERS);
  }

  /** The group's scope, which it first gets to itself if it has shared that of the servers. */
  ownScope(): Scope {
    const { tree } = this.group;
    if (tree.scope.isShared) tree.setScope(tree.scope.fork());
    return tree.scope;
  }

  /** Puts the homed leaves back as they were. */
  undoLeaves(): void {
    const { name, tree } = this.group;
    if (!tree.leaves) return;
    for (const leaf of tree.leaves.leaving) leaf.groups.push(name);
    tree.leaves.leaving.clear();
    for (const leaf of this.joinedLeaves) {
      leaf.groups.splice(leaf.groups.indexOf(name), 1);
      tree.leaves.parents.delete(leaf);
    }
    tree.leaves.invalidate();
  }
}

function differsOnlyInRate(a: GroupSettings, b: GroupSettings): boolean {
  const names = Object.keys({ ...a.choices, ...b.choices }) as (keyof GroupSettings['choices'])[];
  return (
    a.guidesHomes === b.guidesHomes &&
    names.every((name) => name === 'rate' || a.choices[name] === b.choices[name])
  );
}

function without(nodes: readonly number[], leaving: readonly number[]): readonly number[] {
  if (leaving.length < 2)
    return leaving.length === 0 ? nodes : nodes.toSpliced(nodes.indexOf(leaving[0]), 1);
  const left = new Set(leaving);
  return nodes.filter((node) => !left.has(node));
}
