import type { Edge, Tree } from '../trees/result/tree.js';
import type { Home } from './homes.js';
import type { Plan } from './planner.js';

/** How a group's tree has changed. Remove the `removed` edges first, then add the `added`. */
export interface Change {
  readonly group: string;
  /** Rises with each change that the manager makes, to whichever group. */
  readonly version: number;
  /** Parents come before their children. */
  readonly added: readonly Edge[];
  readonly removed: readonly Edge[];
  /** All the members that are now subscribed but not in the tree. */
  readonly detached: readonly string[];
}

/** A group as it is about to be. */
export interface GroupUpdate {
  /** The same array as before if they have not changed. */
  readonly members: readonly string[];
  /** The homed leaves that join or move, with their homes; and those that leave. */
  readonly placed: ReadonlyMap<string, Home>;
  readonly leaving: readonly string[];
  readonly leavesAt: ReadonlyMap<Home, number>;
  readonly plan: Plan | undefined;
  readonly deadlineVersion: number;
}

const NO_PARENTS: ReadonlyMap<string, string> = new Map();
const NOBODY: readonly string[] = Object.freeze([]);

/**
 * One group. Its plan spans the members, and the homes of its homed leaves. Each such leaf hangs from its home
 * outside the plan, so that most of their joins and leaves only count up or down.
 */
export class Group {
  readonly name: string;
  /** Those that are not homed leaves, the longest-standing first. */
  members: readonly string[] = NOBODY;
  readonly homedLeaves = new Map<string, Home>();
  /** The homed leaves that have found no room. */
  readonly #homeless = new Set<string>();
  /** The number of homed leaves at each home. */
  leavesAt: GroupUpdate['leavesAt'] = new Map();
  plan: Plan | undefined;
  /** `Homes.deadlineVersion` when the plan was made. */
  deadlineVersion = 0;
  /** The version of its last change. */
  revision = 0;
  detached = NOBODY;
  /** The tree with its homed leaves, once it has been asked for. */
  wholeTree: Tree | undefined;

  constructor(name: string) {
    this.name = name;
  }

  get isEmpty(): boolean {
    return this.members.length === 0 && this.homedLeaves.size === 0;
  }

  /** The node that sends to a member or a homed leaf. */
  parentOf(id: string): string | undefined {
    return this.homedLeaves.has(id)
      ? ifReached(this.plan, this.homedLeaves.get(id))
      : this.plan?.parents.get(id);
  }

  /** Returns the change under the given version, unless there is nothing to tell. */
  apply(update: GroupUpdate, version: number): Change | undefined {
    const { added, removed } = this.#changedEdges(update);
    const { members, placed, leaving, plan, leavesAt } = update;
    const { homedLeaves, detached: wasDetached } = this;
    const sizeBefore = homedLeaves.size;
    for (const id of leaving) {
      homedLeaves.delete(id);
      this.#homeless.delete(id);
    }
    for (const [id, home] of placed) {
      homedLeaves.set(id, home);
      if (home === undefined) this.#homeless.add(id);
      else this.#homeless.delete(id);
    }
    const hasOtherMembers =
      members !== this.members || leaving.length > 0 || homedLeaves.size !== sizeBefore;

    this.members = members;
    this.leavesAt = leavesAt;
    this.plan = plan;
    this.deadlineVersion = update.deadlineVersion;
    this.wholeTree = undefined;
    const detached =
      plan && !plan.isPartial && !leavesAt.has(undefined) ? NOBODY : this.#findDetached();
    this.detached = detached;
    const isSame =
      !hasOtherMembers &&
      added.length + removed.length === 0 &&
      detached.length === wasDetached.length &&
      detached.every((id, i) => id === wasDetached[i]);
    if (isSame) return undefined;
    this.revision = version;
    return { group: this.name, version, added, removed, detached };
  }

  #changedEdges({ plan, placed, leaving }: GroupUpdate): { added: Edge[]; removed: Edge[] } {
    const { plan: old, homedLeaves } = this;
    const before = old?.parents ?? NO_PARENTS;
    const after = plan?.parents ?? NO_PARENTS;
    const added: Edge[] = [];
    const removed: Edge[] = [];
    if (before !== after) {
      for (const edge of old?.tree.edges ?? [])
        if (after.get(edge[1]) !== edge[0]) removed.push(edge);
      for (const edge of plan?.tree.edges ?? [])
        if (before.get(edge[1]) !== edge[0]) added.push(edge);
    }
    const move = (id: string, home: Home): void => {
      const from = ifReached(old, homedLeaves.get(id));
      const to = ifReached(plan, home);
      if (from !== to && from !== undefined) removed.push([from, id]);
      if (from !== to && to !== undefined) added.push([to, id]);
    };
    for (const id of leaving) move(id, undefined);
    for (const [id, home] of placed) move(id, home);
    // The leaves that stay need a look only if a home may have dropped out of the plan or come back.
    if (old !== plan && (!old || !plan || old.isPartial || plan.isPartial)) {
      const gone = new Set(leaving);
      for (const [id, home] of homedLeaves) if (!placed.has(id) && !gone.has(id)) move(id, home);
    }
    return { added, removed };
  }

  #findDetached(): readonly string[] {
    const { plan } = this;
    const detached = this.members.filter((id) => ifReached(plan, id) === undefined);
    if (plan && !plan.isPartial) return Object.freeze([...detached, ...this.#homeless]);
    for (const [id, home] of this.homedLeaves)
      if (ifReached(plan, home) === undefined) detached.push(id);
    return Object.freeze(detached);
  }
}

/** The node, if the plan reaches it. */
function ifReached(plan: Plan | undefined, id: string | undefined): string | undefined {
  return id !== undefined && plan && (id === plan.tree.root || plan.parents.has(id))
    ? id
    : undefined;
}
