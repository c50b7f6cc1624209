import { FLOAT_ZERO } from '../../network/graph/arrays.js';
import { Goal } from '../../trees/live/goal.js';
import { LiveTree } from '../../trees/live/live-tree.js';
import type { Objective } from '../../trees/problem/options.js';
import type { Context } from './context.js';
import type { HomedLeaf, LeafSet } from './leaf-set.js';
import { NO_NODE, type Scope } from './scope.js';

/** The `maxDelay` of a node that is not a member. */
export const NOT_A_MEMBER = -Infinity;
/** Up to this many nodes with other deadlines, updating the nodes above each is quicker than a pass over the tree. */
const FEW_CHANGES = 8;

/** A live tree on a scope, with its members. From these it works out the goal that the tree is repaired to. */
export class GroupTree {
  readonly live: LiveTree;
  scope: Scope;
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
  readonly #context: Context;

  constructor(context: Context, scope: Scope, minimize: Objective) {
    const goal = new Goal(scope.view, scope.nearby, minimize, scope.fewestHops !== undefined);
    this.live = new LiveTree(goal, context.journal);
    this.scope = scope;
    this.#context = context;
  }

  get hasBacklog(): boolean {
    return this.owedSteps > 0 || this.isOwedBuild;
  }

  /** Whether a member was late when the tree was last planned. */
  get hasLateness(): boolean {
    const { live } = this;
    return this.scope.root >= 0 && live.hasLateMember(this.scope.root);
  }

  /** Moves to a scope that has the same nodes in the same slots. */
  setScope(scope: Scope): void {
    const former = this.scope;
    const use = (next: Scope): void => {
      this.scope = next;
      this.live.goal.view = next.view;
      this.live.goal.nearby = next.nearby;
    };
    this.#context.journal.record(() => use(former));
    use(scope);
  }

  isMember(slot: number): boolean {
    return slot >= 0 && slot < this.maxDelays.length && this.maxDelays[slot] >= 0;
  }

  /** With `NOT_A_MEMBER`, the node ceases to be one. */
  setMember(slot: number, maxDelay: number, maxReference = Infinity): void {
    while (this.maxDelays.length <= slot) this.#addSlot();
    const formerDelay = this.maxDelays[slot];
    const formerReference = this.maxReferences[slot];
    this.#context.journal.record(() => this.#writeMember(slot, formerDelay, formerReference));
    this.#writeMember(slot, maxDelay, maxReference);
  }

  /** Follows the scope's nodes and root, and says whether that changed the tree. Appends to `centres` the nodes that have lost an edge. */
  followScope(centres: number[]): boolean {
    const { live, scope } = this;
    const known = centres.length;
    live.fitView();
    for (const slot of scope.removed) {
      if (live.parent[slot] >= 0) {
        centres.push(live.parent[slot]);
        live.cut(slot);
      }
      live.dissolve(slot, centres);
    }
    const hasOtherRoot = scope.root !== live.goal.root;
    if (hasOtherRoot) this.#hangFromRoot(centres);
    return hasOtherRoot || centres.length > known;
  }

  /** Follows a changed link between two slots, and says whether it was an edge. `updateGoal` must follow if it was. */
  followLink(u: number, v: number): boolean {
    const { live } = this;
    live.fitView();
    const child = live.parent[v] === u ? v : live.parent[u] === v ? u : -1;
    if (child < 0) return false;
    if (this.scope.view.read(live.parent[child], child)) live.reweigh(child);
    else live.cut(child);
    return true;
  }

  /** Reads the weights of all edges again. */
  reweighAll(): void {
    const { live } = this;
    live.fitView();
    live.isStale = true;
    for (let v = 0; v < this.scope.view.size; v++) if (live.parent[v] >= 0) live.reweigh(v);
  }

  get slotCount(): number {
    return this.scope.view.size;
  }

  homeSlotOf({ node, home }: HomedLeaf): number {
    return home === NO_NODE || node === this.scope.rootNode ? -1 : this.scope.view.slotOf(home);
  }

  /** The delay of a homed leaf's fastest route in this group. */
  routeOf(leaf: HomedLeaf): number {
    if (typeof this.#context.settings.root === 'string') return leaf.fastest;
    // Homes were chosen without knowing this group's root.
    if (leaf.node === this.scope.rootNode) return Infinity;
    const home = this.scope.slotOf(leaf.home);
    return home < 0 ? Infinity : this.scope.fastest.distance[home] + leaf.delay;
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
   * home's deadline is stricter than its leaves need.
   */
  updateGoal(leeway = 1, isExact = false): void {
    const { live, scope, limits } = this;
    const { maxHops } = this.#context.settings;
    const { goal } = live;
    const { view, root } = scope;
    live.fitView();
    scope.update();
    while (limits.length < view.size) this.#addSlot();
    const fastest = scope.fastest.distance;
    live.isStale ||= goal.root !== root || goal.limitsHops;
    goal.root = root;
    goal.fastest = fastest;
    goal.hopDelay = view.hopDelay;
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
      if (live.isIdle(v)) live.setMaxDegree(v, this.scope.maxDegree[v]);
    for (const v of relays) if (live.isIdle(v)) live.setMaxDegree(v, 0);
    this.#withheld = relays;
  }

  /** Whether the tree has a root, and all its members and homes hang from it. */
  get isWhole(): boolean {
    const { depth, goal } = this.live;
    return this.scope.root >= 0 && goal.members.every((v) => depth[v] < Infinity);
  }

  /** Whether a node, given by its index in the network, hangs from the root. */
  reaches(node: number): boolean {
    const slot = this.scope.slotOf(node);
    return slot >= 0 && this.live.depth[slot] < Infinity;
  }

  /** Whether some home may be reached too late for one of its leaves. */
  hasLateLeaf(): boolean {
    const { depth, goal } = this.live;
    const isLate = (v: number): boolean => depth[v] > this.limits[v] && depth[v] < Infinity;
    return goal.root >= 0 && (isLate(goal.root) || goal.members.some(isLate));
  }

  /** Adds edges, given parents first and by the nodes' indices, whether or not their links exist. Those to other nodes than the scope's are left out. */
  addEdges(edges: Iterable<readonly [parent: number, child: number]>): void {
    const { live, scope } = this;
    for (const [parent, child] of edges) {
      const [u, v] = [scope.slotOf(parent), scope.slotOf(child)];
      if (u >= 0 && v >= 0 && v !== scope.root) live.link(v, u);
    }
  }

  /** Cuts the edges that have no link or come from a leaf, and says whether there were any. */
  cutUnfitEdges(): boolean {
    const { live } = this;
    const { view } = this.scope;
    const { length } = live.journal;
    live.fitView();
    for (let v = 0; v < view.size; v++) {
      const above = live.parent[v];
      if (above >= 0 && !(view.roles[above]?.canForward && view.read(above, v))) live.cut(v);
    }
    return live.journal.length > length;
  }

  isHome(slot: number): boolean {
    return this.leaves !== undefined && this.leaves.countAt(slot) > 0;
  }

  /** Sets each node's part of the goal. Lists the terminals but the root in `members`, and those with other deadlines in `changed`. */
  #setNodeGoals(leeway: number, members: number[], changed: number[]): void {
    const { live, scope, limits, leaves, reference } = this;
    const { stretch } = this.#context.settings;
    const { goal } = live;
    const { view, root } = scope;
    const { fastest } = goal;
    const { maxDegree, isTerminal, deadline, leafDelay } = goal;
    const { maxDelays, maxReferences } = this;
    for (let v = 0; v < view.size; v++) {
      const isMember = maxDelays[v] >= 0 && v !== root;
      const leafCount = leaves && view.roles[v] ? leaves.countAt(v) : 0;
      let limit = Infinity;
      if (isMember) {
        const stretched = stretch.limit(fastest[v], Math.min(reference, maxReferences[v]));
        limit = Math.min(maxDelays[v], leeway * stretched);
      }
      let room = scope.maxDegree[v];
      let longest = 0;
      // A home is a terminal that leaves room and time for its leaves.
      if (leaves && leafCount > 0) {
        limit = Math.min(limit, leaves.deadlineAt(v));
        room -= leafCount;
        longest = leaves.longestAt(v);
      }
      if (v === root && this.keepsPlaceAtRoot && room > 1) room--;
      if (room !== maxDegree[v]) live.setMaxDegree(v, room);
      if (v !== root && (isMember || leafCount > 0)) members.push(v);
      isTerminal[v] = isMember || leafCount > 0 || v === root ? 1 : 0;
      limits[v] = limit;
      const formerDeadline = deadline[v];
      goal.setMaxDelay(v, v === root ? Infinity : limit);
      if (deadline[v] === formerDeadline && leafDelay[v] === longest) continue;
      leafDelay[v] = longest;
      changed.push(v);
    }
  }

  /** The reference route of the stretch limits. The homed leaves' demands are recounted if they must be. */
  #findReference(leeway: number, isExact: boolean): number {
    const { scope, leaves, maxDelays } = this;
    const { root, stretch } = this.#context.settings;
    const fastest = scope.fastest.distance;
    const routes: number[] = [];
    for (let v = 0; this.memberCount > 0 && v < maxDelays.length; v++)
      if (maxDelays[v] >= 0 && v !== scope.root && fastest[v] < Infinity) routes.push(fastest[v]);
    if (!leaves) return stretch.referenceOf(routes);
    const restsOnTree = routes.length > 0 || typeof root !== 'string';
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

  /** Turns round the edges on the way up from the new root. Without a root, or below a former root that is a leaf, edges go. */
  #hangFromRoot(centres: number[]): void {
    const { live, scope } = this;
    const way: number[] = [];
    for (let v = scope.root; v >= 0; v = live.parent[v]) way.push(v);
    for (let i = 0; i < way.length - 1; i++) live.cut(way[i]);
    for (let i = 1; i < way.length; i++)
      if (scope.view.roles[way[i - 1]]?.canForward) live.link(way[i], way[i - 1]);
    for (let v = 0; v < scope.view.size; v++)
      if (scope.root < 0 || !scope.view.roles[v]?.canForward) live.dissolve(v, centres);
    this.reweighAll();
  }
}
