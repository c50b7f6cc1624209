import type { Edge, Tree } from '../trees/tree.js';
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
export interface Next {
  readonly members: readonly string[];
  /** The guests that come, go or move: their home, undefined for none, or null for one that goes. */
  readonly moves: ReadonlyMap<string, string | undefined | null>;
  readonly hosted: ReadonlyMap<string | undefined, number>;
  readonly plan: Plan | undefined;
  readonly epoch: number;
}

const NO_PARENTS: ReadonlyMap<string, string> = new Map();
const NOBODY: readonly string[] = Object.freeze([]);

/**
 * One group. Its plan spans the members and the homes of its guests; each guest hangs from its home
 * outside the plan, so that most of their joins and leaves only count up or down.
 */
export class Group {
  readonly name: string;
  /** The longest-standing first. */
  members: readonly string[] = NOBODY;
  readonly guests = new Map<string, string | undefined>();
  /** The number of guests at each home. */
  hosted: Next['hosted'] = new Map();
  plan: Plan | undefined;
  /** The epoch of the homes when the plan was made. */
  epoch = 0;
  /** The version of its last change. */
  revision = 0;
  detached = NOBODY;
  /** The tree with its guests, once it has been asked for. */
  wholeTree: Tree | undefined;

  constructor(name: string) {
    this.name = name;
  }

  get isEmpty(): boolean {
    return this.members.length === 0 && this.guests.size === 0;
  }

  /** The node that sends to a member or a guest. */
  parentOf(id: string): string | undefined {
    return this.guests.has(id)
      ? within(this.plan, this.guests.get(id))
      : this.plan?.parents.get(id);
  }

  /** Becomes `next`. Returns the change under the given version, unless there is nothing to tell. */
  apply(next: Next, version: number): Change | undefined {
    const { plan: old, guests } = this;
    const { plan, members, hosted } = next;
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

    // Only if a home may have dropped out or come back do the guests that stay need a look.
    const isWhole = plan !== undefined && !plan.isPartial && !hosted.has(undefined);
    const moves =
      isWhole && this.detached.length === 0 ? next.moves : new Map([...guests, ...next.moves]);
    let isOtherGroup = members !== this.members;
    for (const [id, home] of moves) {
      const from = within(old, guests.get(id));
      const to = within(plan, home ?? undefined);
      if (from !== to && from !== undefined) removed.push([from, id]);
      if (from !== to && to !== undefined) added.push([to, id]);
      isOtherGroup ||= guests.has(id) === (home === null);
      if (home === null) guests.delete(id);
      else guests.set(id, home);
    }

    this.members = members;
    this.hosted = hosted;
    this.plan = plan;
    this.epoch = next.epoch;
    this.wholeTree = undefined;
    const wasDetached = this.detached;
    const isOutside = (id: string): boolean =>
      id !== plan?.tree.root && this.parentOf(id) === undefined;
    const detached = isWhole
      ? NOBODY
      : Object.freeze([...members, ...guests.keys()].filter(isOutside));
    this.detached = detached;
    const isSame =
      !isOtherGroup &&
      added.length + removed.length === 0 &&
      detached.length === wasDetached.length &&
      detached.every((id, i) => id === wasDetached[i]);
    if (!isSame) this.revision = version;
    return isSame ? undefined : { group: this.name, version, added, removed, detached };
  }
}

/** The home, if the plan reaches it. */
function within(plan: Plan | undefined, home: string | undefined): string | undefined {
  const isReached =
    home !== undefined && plan !== undefined && (home === plan.tree.root || plan.parents.has(home));
  return isReached ? home : undefined;
}
