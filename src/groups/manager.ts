import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/network.js';
import type { Link, LinkInput } from '../network/values.js';
import { BOOLEAN, checkOptions } from '../options.js';
import type { Tree } from '../trees/tree.js';
import { type Change, Group, type Next } from './group.js';
import { Homes } from './homes.js';
import { type GroupOptions, type Settings, settingsOf } from './options.js';
import { type Cause, Planner } from './planner.js';
import { type Edit, Steward } from './steward.js';

/** A link whose weights change by less than the first factor jitters; by more than the second, markedly. */
const SLIGHT = 1.15;
const MARKED = 1.5;

/** @internal Joins and leaves that are made together. */
export interface Batch {
  /** One who is in the group already, in either role, stays as it is. */
  join(group: string, id: string, asGuest?: boolean): void;
  leave(group: string, id: string): void;
  /** Makes a node a guest, before its joins; or no longer one, after it has left everything. */
  admit(id: string, hasPeers: boolean): void;
  release(id: string): void;
}

/**
 * Keeps a tree for each group as members and the network change, and tells which edges changed.
 * It takes charge of the network: change that only through the manager.
 */
export class GroupManager {
  /** @internal */
  readonly network: Network;
  /** @internal */
  readonly settings: Settings;
  /** @internal Told of each node that has failed. */
  onFail: ((id: string) => void) | undefined;
  readonly #planner: Planner;
  readonly #homes: Homes;
  readonly #steward: Steward;
  readonly #groups = new Map<string, Group>();
  readonly #groupsOf = new Map<string, Set<Group>>();
  #version = 0;

  constructor(network: Network, options: GroupOptions) {
    checkNetwork('GroupManager', network);
    this.network = network;
    this.settings = settingsOf(network, options);
    this.#planner = new Planner(network, this.settings);
    this.#homes = new Homes(network, this.settings);
    this.#steward = new Steward(this.settings, this.#planner, this.#homes);
  }

  join(group: NodeId, id: NodeId): Change {
    const name = toId(group);
    this.network.indexOf(id, 'member');
    return this.batch((batch) => batch.join(name, toId(id)))[0] ?? this.#noChange(name);
  }

  leave(group: NodeId, id: NodeId): Change {
    const name = toId(group);
    return this.batch((batch) => batch.leave(name, toId(id)))[0] ?? this.#noChange(name);
  }

  /** The current tree; undefined if the group is empty or its root has failed. */
  tree(group: NodeId): Tree | undefined {
    const found = this.#groups.get(toId(group));
    if (found) found.wholeTree ??= this.#steward.wholeTree(found);
    return found?.wholeTree;
  }

  /** The names of the groups that have members. */
  groups(): string[] {
    return [...this.#groups.keys()];
  }

  /** A group's members, the detached included. */
  members(group: NodeId): string[] {
    const found = this.#groups.get(toId(group));
    return found ? [...found.members, ...found.guests.keys()] : [];
  }

  /** The distinct neighbours of a node across all trees: the connections that it must hold. */
  neighbours(node: NodeId): string[] {
    const id = toId(node);
    const found = new Set<string | undefined>();
    for (const group of this.#groupsNear(id)) {
      found.add(group.parentOf(id));
      if (!group.plan?.tree.has(id)) continue;
      for (const child of group.plan.tree.children(id)) found.add(child);
      if (!group.hosted.has(id)) continue;
      for (const [guest, home] of group.guests) if (home === id) found.add(guest);
    }
    return [...found].filter((other) => other !== undefined);
  }

  /** Adds a node, as yet without links. With `pool` it may relay; so may a pool node that comes back. */
  addNode(node: NodeId, options: { readonly pool?: boolean | undefined } = {}): Change[] {
    checkOptions('addNode', options, { pool: BOOLEAN });
    const id = toId(node);
    const { pool } = this.settings;
    if (options.pool && this.#homes.has(id)) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `${show(id)} is a leaf in some tiles, so it cannot join the pool.`,
      );
    }
    const isNew = !this.network.hasNode(id);
    const joinsPool = options.pool && !pool.has(id);
    if (!isNew && !joinsPool) return [];
    this.network.addNode(id);
    if (joinsPool) pool.add(id);
    return this.#transact(
      (edit) => this.#disturb([id], edit, () => 'network'),
      () => {
        if (isNew) this.network.removeNode(id);
        if (joinsPool) pool.delete(id);
      },
    );
  }

  /** Takes a node out of the network, and so out of every group and every tree. */
  fail(node: NodeId): Change[] {
    const id = toId(node);
    if (!this.network.hasNode(id)) return [];
    const changes = this.#transact(
      (edit) => {
        for (const group of this.#groupsOf.get(id) ?? []) drop(group, edit(group), id);
        this.#homes.release(id);
        this.#disturb(
          [id],
          edit,
          ({ plan }) => (plan?.parents.has(id) ? 'members' : 'network'),
          id,
        );
      },
      undefined,
      id,
    );
    this.network.removeNode(id);
    this.onFail?.(id);
    return changes;
  }

  /** Adds or replaces a link. A tree changes only if that breaks a bound or makes a marked difference. */
  setLink(a: NodeId, b: NodeId, link: LinkInput): Change[] {
    return this.#relink(toId(a), toId(b), () => this.network.setLink(a, b, link));
  }

  removeLink(a: NodeId, b: NodeId): Change[] {
    return this.#relink(toId(a), toId(b), () => this.network.removeLink(a, b));
  }

  /** @internal */
  groupNamed(name: string): Group | undefined {
    return this.#groups.get(name);
  }

  /** @internal Each group that the batch touches is handled once. */
  batch(fill: (batch: Batch) => void): Change[] {
    const fresh = new Map<string, Group>();
    const find = (name: string): Group | undefined => this.#groups.get(name) ?? fresh.get(name);
    return this.#transact((edit) =>
      fill({
        join: (name, id, asGuest) => {
          const group = find(name) ?? (fresh.set(name, new Group(name)).get(name) as Group);
          const draft = edit(group);
          if (group.guests.has(id) || draft.members.includes(id)) return;
          if (asGuest) draft.guests.set(id, true);
          else draft.members = [...draft.members, id];
        },
        leave: (name, id) => {
          const group = find(name);
          if (group) drop(group, edit(group), id);
        },
        admit: (id, hasPeers) => this.#homes.admit(id, hasPeers),
        release: (id) => this.#homes.release(id),
      }),
    );
  }

  #relink(a: string, b: string, change: () => void): Change[] {
    const old = this.network.link(a, b);
    change();
    const now = this.network.link(a, b);
    const causeFor = ({ plan }: Group): Cause => {
      const isEdge = plan?.parents.get(a) === b || plan?.parents.get(b) === a;
      if (isEdge ? isWorse(now, old, MARKED) : isWorse(old, now, MARKED)) return 'marked';
      return isWorse(now, old, SLIGHT) || isWorse(old, now, SLIGHT) ? 'network' : 'jitter';
    };
    return this.#transact(
      (edit) => this.#disturb([a, b], edit, causeFor),
      () => (old ? this.network.setLink(a, b, old) : this.network.removeLink(a, b)),
    );
  }

  /** Marks the groups whose trees may use all of `ids`, and gives the homes a second look. */
  #disturb(
    ids: readonly string[],
    edit: (group: Group) => Edit,
    causeFor: (group: Group) => Cause,
    absent?: string,
  ): void {
    const isShared = ids.every((id) => this.#isShared(id));
    if (isShared || typeof this.settings.root === 'function') this.#steward.forgetPlans();
    if (isShared) this.#homes.reviewAll(absent);
    for (const id of ids) if (this.#homes.has(id)) this.#homes.review(id);

    const mayUse = (group: Group, id: string): boolean =>
      this.#isShared(id) ||
      !group.plan ||
      group.plan.tree.root === id ||
      group.members.includes(id);
    for (const group of this.#groupsNear(ids.find((id) => !this.#isShared(id)) ?? ids[0])) {
      if (ids.every((id) => mayUse(group, id))) edit(group).cause = causeFor(group);
      else if (ids.some((id) => group.guests.has(id))) edit(group);
    }
  }

  /** Whether every group may use a node. */
  #isShared(id: string): boolean {
    const { root, server, pool } = this.settings;
    return id === root || id === server || pool.has(id);
  }

  /** The groups whose trees may hold a node, and perhaps others. */
  #groupsNear(id: string): Iterable<Group> {
    const isAnywhere =
      this.#isShared(id) || (typeof this.settings.root === 'function' && !this.#homes.has(id));
    return isAnywhere ? this.#groups.values() : (this.#groupsOf.get(id) ?? []);
  }

  /** Plans every edited group first, since that may throw, and only then changes any. */
  #transact(
    describe: (edit: (group: Group) => Edit) => void,
    undo?: () => void,
    absent?: string,
  ): Change[] {
    const edits = new Map<Group, Edit>();
    const edit = (group: Group): Edit => {
      let draft = edits.get(group);
      if (!draft) {
        draft = { members: group.members, guests: new Map(), cause: undefined };
        edits.set(group, draft);
      }
      return draft;
    };
    const { turn } = this.#planner;
    const steps: [Group, Next][] = [];
    try {
      describe(edit);
      for (const id of this.#homes.settle()) {
        for (const group of this.#groupsOf.get(id) ?? []) {
          if (group.guests.has(id) && !edit(group).guests.has(id)) edit(group).guests.set(id, true);
        }
      }
      for (const [group, draft] of edits)
        steps.push([group, this.#steward.prepare(group, draft, absent)]);
    } catch (error) {
      undo?.();
      this.#planner.turn = turn;
      this.#homes.rollBack();
      this.#steward.forgetPlans();
      throw error;
    }
    this.#homes.commit();

    const changes: Change[] = [];
    for (const [group, next] of steps) {
      this.#index(group, next);
      const change = group.apply(next, this.#version + 1);
      if (group.isEmpty) this.#groups.delete(group.name);
      else this.#groups.set(group.name, group);
      if (change) this.#version = changes[changes.push(change) - 1].version;
    }
    return changes;
  }

  #index(group: Group, { members, moves }: Next): void {
    const note = (id: string, isIn: boolean): void => {
      const groups = this.#groupsOf.get(id) ?? new Set();
      if (isIn) this.#groupsOf.set(id, groups.add(group));
      else if (groups.delete(group) && groups.size === 0) this.#groupsOf.delete(id);
    };
    for (const [id, home] of moves) note(id, home !== null);
    if (members === group.members) return;
    // Those who stay keep their order, and newcomers come last.
    let kept = 0;
    for (const id of group.members) {
      if (members[kept] === id) kept++;
      else note(id, false);
    }
    for (; kept < members.length; kept++) note(members[kept], true);
  }

  #noChange(group: string): Change {
    const detached = this.#groups.get(group)?.detached ?? [];
    return { group, version: this.#version, added: [], removed: [], detached };
  }
}

function drop(group: Group, edit: Edit, id: string): void {
  if (group.guests.has(id)) edit.guests.set(id, false);
  else if (edit.members.includes(id)) edit.members = edit.members.filter((other) => other !== id);
}

function isWorse(link: Link | undefined, than: Link | undefined, factor: number): boolean {
  if (!link || !than) return than !== undefined;
  return link.delay > factor * than.delay || link.cost > factor * than.cost;
}
