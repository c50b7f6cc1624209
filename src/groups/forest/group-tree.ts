import { FLOAT_ZERO } from '../../network/graph/arrays.js';
import { scoreWithDetached } from '../../trees/live/score.js';
import { type Objective, optionFor } from '../../trees/problem/options.js';
import type { Stretch } from '../stretch.js';
import type { Context } from './context.js';
import type { HomedLeaf, LeafSet } from './leaf-set.js';
import { NO_NODE, type Scope } from './scope.js';
import { ScopedTree } from './scoped-tree.js';
import { GroupSenders } from './senders.js';

/** The `maxDelay` of a node that is not a member. */
export const NOT_A_MEMBER = -Infinity;
/** Up to this many nodes with other deadlines, updating the nodes above each is quicker than a pass over the tree. */
const FEW_CHANGES = 8;

/** A live tree on a scope, with its members. From these it works out the goal that the tree is repaired to. */
export class GroupTree extends ScopedTree {
  /** The name of the tree's group. */
  readonly name: string;
  context: Context;
  /** Undefined if the root alone sends. */
  senders: GroupSenders | undefined;
  /** While it is planned under shared limits: the most neighbours that these leave each slot, its homed leaves included. */
  sharedDegreeAt: ((slot: number) => number) | undefined;
  /** By slot: a member's own limit on delay, or `NOT_A_MEMBER`. */
  readonly maxDelays: number[] = [];
  /** The members that are not homed leaves. */
  memberCount = 0;
  /** By slot: a member's stretch limit rests on a reference route of at most this. */
  readonly maxReferences: number[] = [];
  /** The homed leaves, in the tree of a group that has had any. */
  leaves: LeafSet | undefined;
  /** By slot: the limit on the delay to a member or a home, as of the last `updateGoal`. */
  readonly limits: number[] = [];
  /** The reference route of the stretch limits, as of the last `updateGoal`. */
  reference = FLOAT_ZERO;
  /** Whether this is the tree of homes, which is repaired by `auto` whatever the manager's options. */
  isForHomes = false;
  /** Whether one of the root's neighbours is kept for nodes that this tree does not know of. */
  keepsPlaceAtRoot = false;
  /** The steps of search that the tree is still due, and whether it is due a build. */
  owedSteps = 0;
  isOwedBuild = false;
  /** The builds in a row that have left faults, and the repairs to pass before the next. */
  failedBuilds = 0;
  repairsUntilBuild = 0;
  /** Under `rebuild`: the faults of the algorithm's own tree. */
  builtFaults = 0;
  #withheld: readonly number[] = [];

  constructor(name: string, context: Context, scope: Scope, minimize: Objective) {
    super(context.journal, scope, minimize);
    this.name = name;
    this.context = context;
  }

  /** Takes on settings that differ only in the rate. */
  setRate(context: Context): void {
    const former = this.context;
    context.journal.record(() => {
      this.context = former;
    });
    this.context = context;
  }

  /** Takes on other settings, on a scope of its own. Its members' limits must then be set again. */
  configure(context: Context): void {
    const { live } = this;
    const { goal } = live;
    const use = (next: Context, senders: GroupSenders | undefined): void => {
      this.context = next;
      this.senders = goal.senders = senders;
      goal.minimize = next.settings.minimize;
      goal.limitsHops = next.settings.maxHops < Infinity;
      live.followGoal();
      this.leaves?.invalidate();
    };
    const former = { context: this.context, senders: this.senders };
    context.journal.record(() => use(former.context, former.senders));
    this.setScope(this.scope.fork(context));
    use(context, context.settings.senders && new GroupSenders(this));
    this.reweighAll();
  }

  get stretch(): Stretch {
    return this.context.settings.stretch;
  }

  maxDelayOf({ node, maxDelay }: HomedLeaf): number {
    const { settings, network } = this.context;
    return settings.guidesHomes ? maxDelay : optionFor(settings, 'maxDelay', network.idOf(node));
  }

  get hasBacklog(): boolean {
    return this.owedSteps > 0 || this.isOwedBuild;
  }

  /** Whether a member was late when the tree was last planned. */
  get hasLateness(): boolean {
    const { live } = this;
    return this.scope.root >= 0 && live.hasLateMember(this.scope.root);
  }

  /** Whether a member that has a route is left out, or one is late. */
  get needsRoom(): boolean {
    if (this.scope.root < 0) return false;
    const { detached, late } = scoreWithDetached(this.live);
    return detached + late > 0;
  }

  isMember(slot: number): boolean {
    return slot >= 0 && slot < this.maxDelays.length && this.maxDelays[slot] >= 0;
  }

  /** With `NOT_A_MEMBER`, the node ceases to be one. */
  setMember(slot: number, maxDelay: number, maxReference = Infinity): void {
    while (this.maxDelays.length <= slot) this.#addSlot();
    const formerDelay = this.maxDelays[slot];
    const formerReference = this.maxReferences[slot];
    this.context.journal.record(() => this.#writeMember(slot, formerDelay, formerReference));
    this.#writeMember(slot, maxDelay, maxReference);
  }

  get slotCount(): number {
    return this.scope.view.size;
  }

  homeSlotOf({ node, home }: HomedLeaf): number {
    return home === NO_NODE || node === this.scope.rootNode ? -1 : this.scope.view.slotOf(home);
  }

  /** The delay of a homed leaf's fastest route in this group. With senders no limit rests on it, and it is 0 if there is one. */
  routeOf(leaf: HomedLeaf): number {
    if (this.context.settings.guidesHomes) return leaf.fastest;
    // Homes were chosen without knowing this group's root.
    if (leaf.node === this.scope.rootNode) return Infinity;
    const home = this.scope.slotOf(leaf.home);
    const route = home < 0 ? Infinity : this.scope.fastest.distance[home] + leaf.delay;
    return this.senders && route < Infinity ? 0 : route;
  }

  /**
   * Whether the tree, which has only homed leaves and whose weights have not changed, leaves each home room and time
   * for its leaves. That is much quicker to see than it is to work out the whole goal.
   */
  servesLeaves(): boolean {
    const { live, leaves, scope } = this;
    if (!leaves || live.isStale || !scope.isShared || this.memberCount > 0 || scope.root < 0)
      return false;
    if (leaves.needsRecount) leaves.recount([], 1);
    const { depth, degree } = live;
    for (let v = 0; v < scope.view.size; v++) {
      const count = leaves.countAt(v);
      if (count > 0 && (depth[v] > leaves.deadlineAt(v) || degree[v] + count > scope.maxDegree[v]))
        return false;
    }
    return true;
  }

  /**
   * Works out the goal, and what follows from it in the tree. `leeway` loosens the stretch limits. With `isExact`, no
   * deadline is stricter than need be.
   */
  updateGoal(leeway = 1, isExact = false): void {
    const { live, scope, limits } = this;
    const { maxHops } = this.context.settings;
    const { goal } = live;
    const { view, root } = scope;
    live.fitView();
    scope.update();
    while (limits.length < view.size) this.#addSlot();
    const fastest = scope.fastest.distance;
    live.isStale ||= goal.root !== root || goal.limitsHops || live.pairs !== undefined;
    goal.root = root;
    goal.fastest = fastest;
    goal.isDelayAim = this.stretch.isAim;
    this.senders?.update();
    this.reference = this.#findReference(leeway, isExact);
    const changed: number[] = [];
    goal.members = [];
    this.#setNodeGoals(leeway, goal.members, changed);
    if (scope.fewestHops) {
      goal.hopLimit.fill(Infinity);
      goal.setMaxHops((v) => (this.isHome(v) ? maxHops - 1 : maxHops), scope.fewestHops.distance);
    }
    if (live.isStale || changed.length > FEW_CHANGES) live.refresh();
    else for (const v of changed) live.summariseUp(v);
  }

  /** Keeps some idle relays from the search, until the next `updateGoal`. Those that were kept from it before are given back. */
  withhold(relays: readonly number[]): void {
    const { live } = this;
    for (const v of this.#withheld)
      if (live.isIdle(v)) live.setMaxDegree(v, this.#degreeLimitOf(v));
    for (const v of relays) if (live.isIdle(v)) live.setMaxDegree(v, 0);
    this.#withheld = relays;
  }

  /** Whether the tree has a root, and all its members and homes hang from it. */
  get isWhole(): boolean {
    const { depth, goal } = this.live;
    return this.scope.root >= 0 && goal.members.every((v) => depth[v] < Infinity);
  }

  /** Whether some home may be reached too late for one of its leaves. */
  hasLateLeaf(): boolean {
    const { depth, goal } = this.live;
    const isLate = (v: number): boolean => depth[v] > this.limits[v] && depth[v] < Infinity;
    return goal.root >= 0 && (isLate(goal.root) || goal.members.some(isLate));
  }

  isHome(slot: number): boolean {
    return this.leaves !== undefined && this.leaves.countAt(slot) > 0;
  }

  #degreeLimitOf(slot: number): number {
    const limit = this.scope.maxDegree[slot];
    return this.sharedDegreeAt && limit > 0 ? Math.min(limit, this.sharedDegreeAt(slot)) : limit;
  }

  /** Sets each node's part of the goal. Lists the terminals but the root in `members`, and those with other deadlines in `changed`. */
  #setNodeGoals(leeway: number, members: number[], changed: number[]): void {
    const { live, scope, limits, leaves, reference, senders } = this;
    const { stretch } = this.context.settings;
    const { goal } = live;
    const { view, root } = scope;
    const { fastest } = goal;
    const { maxDegree, isTerminal, deadline, leafDelay } = goal;
    const { maxDelays, maxReferences } = this;
    const isLimited = this.sharedDegreeAt !== undefined;
    for (let v = 0; v < view.size; v++) {
      const isMember = maxDelays[v] >= 0 && (v !== root || senders !== undefined);
      const leafCount = leaves && view.roles[v] ? leaves.countAt(v) : 0;
      let limit = Infinity;
      if (isMember) {
        const stretched = stretch.limit(
          senders ? 0 : fastest[v],
          Math.min(reference, maxReferences[v]),
        );
        limit = Math.min(maxDelays[v], leeway * stretched);
      }
      let room = isLimited ? this.#degreeLimitOf(v) : scope.maxDegree[v];
      let longest = 0;
      // A home is a terminal that leaves room and time for its leaves.
      if (leaves && leafCount > 0) {
        limit = Math.min(limit, leaves.deadlineAt(v));
        room = Math.max(0, room - leafCount);
        longest = leaves.longestAt(v);
      }
      if (v === root && this.keepsPlaceAtRoot && room > 1) room--;
      if (room !== maxDegree[v]) live.setMaxDegree(v, room);
      const isNeeded = isMember || leafCount > 0 || (senders !== undefined && senders.count[v] > 0);
      if (v !== root && isNeeded) members.push(v);
      isTerminal[v] = isNeeded || v === root ? 1 : 0;
      limits[v] = limit;
      const formerDeadline = deadline[v];
      goal.setMaxDelay(v, v === root && !senders ? Infinity : limit);
      if (deadline[v] === formerDeadline && leafDelay[v] === longest) continue;
      leafDelay[v] = longest;
      changed.push(v);
    }
  }

  /** The reference route of the stretch limits. The homed leaves' demands are recounted if they must be. */
  #findReference(leeway: number, isExact: boolean): number {
    const { scope, leaves, maxDelays, senders } = this;
    const { guidesHomes, stretch } = this.context.settings;
    const fastest = scope.fastest.distance;
    const routes =
      senders && stretch.isBound ? [senders.longestRoute(isExact && !stretch.isAim)] : [];
    for (let v = 0; !senders && this.memberCount > 0 && v < maxDelays.length; v++)
      if (maxDelays[v] >= 0 && v !== scope.root && fastest[v] < Infinity) routes.push(fastest[v]);
    if (!leaves) return stretch.referenceOf(routes);
    const restsOnTree = routes.length > 0 || !guidesHomes;
    if (restsOnTree || leeway > 1 || leaves.needsRecount || (isExact && !leaves.isExact))
      leaves.recount(routes, leeway);
    if (restsOnTree) leaves.invalidate();
    return leaves.reference;
  }

  #writeMember(slot: number, maxDelay: number, maxReference: number): void {
    this.memberCount += Number(maxDelay >= 0) - Number(this.isMember(slot));
    this.maxDelays[slot] = maxDelay;
    this.maxReferences[slot] = maxReference;
  }

  #addSlot(): void {
    this.limits.push(Infinity);
    this.maxDelays.push(NOT_A_MEMBER);
    this.maxReferences.push(Infinity);
  }
}
