import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import type { Link, LinkChange } from '../network/model/values.js';
import { BOOLEAN, checkOptions } from '../options.js';
import type { Tree } from '../trees/result/tree.js';
import { type Change, Group, type GroupUpdate } from './group.js';
import { Homes } from './homes.js';
import { type GroupOptions, type Settings, settingsOf } from './options.js';
import { Planner } from './planner.js';
import { type Cause, Transaction } from './transaction.js';
import { GroupUpdater } from './updater.js';

/** A link whose weights change by less than the first factor jitters; by more than the second, markedly. */
const SLIGHT = 1.15;
const MARKED = 1.5;

/** One direction of a link, before and after a change; undefined where there is no link. */
interface Direction {
  readonly from: string;
  readonly to: string;
  readonly before: Link | undefined;
  readonly after: Link | undefined;
}

/**
 * Keeps a tree for each group as members and the network change, and tells which edges changed.
 * It takes charge of the network: change that only through the manager.
 *
 * Each call fills in a `Transaction`, and `commit` does the rest.
 */
export class GroupManager {
  /** @internal */
  readonly network: Network;
  /** @internal */
  readonly settings: Settings;
  /** @internal Told of each node that has failed. */
  onFail: ((id: string) => void) | undefined;
  readonly #planner: Planner;
  /** @internal */
  readonly homes: Homes;
  readonly #updater: GroupUpdater;
  readonly #groups = new Map<string, Group>();
  readonly #groupsOf = new Map<string, Set<Group>>();
  #version = 0;

  constructor(network: Network, options: GroupOptions) {
    checkNetwork('GroupManager', network);
    this.network = network;
    this.settings = settingsOf(network, options);
    this.#planner = new Planner(network, this.settings);
    this.homes = new Homes(network, this.settings);
    this.#updater = new GroupUpdater(this.settings, this.#planner, this.homes);
  }

  join(group: NodeId, id: NodeId): Change {
    const name = toId(group);
    this.network.indexOf(id, 'member');
    return this.commit(new Transaction().join(name, toId(id)))[0] ?? this.#noChange(name);
  }

  leave(group: NodeId, id: NodeId): Change {
    const name = toId(group);
    return this.commit(new Transaction().leave(name, toId(id)))[0] ?? this.#noChange(name);
  }

  /** The current tree; undefined if the group is empty or its root has failed. */
  tree(group: NodeId): Tree | undefined {
    const found = this.#groups.get(toId(group));
    if (found) found.wholeTree ??= this.#updater.wholeTree(found);
    return found?.wholeTree;
  }

  /** The names of the groups that have members. */
  groups(): string[] {
    return [...this.#groups.keys()];
  }

  /** A group's members, the detached included. */
  members(group: NodeId): string[] {
    const found = this.#groups.get(toId(group));
    return found ? [...found.members, ...found.homedLeaves.keys()] : [];
  }

  /** The distinct neighbours of a node across all trees: the connections that it must hold. */
  neighbours(node: NodeId): string[] {
    const id = toId(node);
    const found = new Set<string | undefined>();
    for (const group of this.#groupsNear(id)) {
      found.add(group.parentOf(id));
      if (!group.plan?.tree.has(id)) continue;
      for (const child of group.plan.tree.children(id)) found.add(child);
      if (!group.leavesAt.has(id)) continue;
      for (const [leaf, home] of group.homedLeaves) if (home === id) found.add(leaf);
    }
    return [...found].filter((other) => other !== undefined);
  }

  /** Adds a node, as yet without links. With `pool` it may relay; so may a pool node that comes back. */
  addNode(node: NodeId, options: { readonly pool?: boolean | undefined } = {}): Change[] {
    checkOptions('addNode', options, { pool: BOOLEAN });
    const id = toId(node);
    const { pool } = this.settings;
    if (options.pool && this.homes.has(id)) {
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
    try {
      const transaction = new Transaction();
      for (const { name } of this.#touch([id], transaction))
        transaction.edit(name).cause = 'network';
      return this.commit(transaction);
    } catch (error) {
      if (isNew) this.network.removeNode(id);
      if (joinsPool) pool.delete(id);
      throw error;
    }
  }

  /** Takes a node out of the network, and so out of every group and every tree. */
  fail(node: NodeId): Change[] {
    const id = toId(node);
    if (!this.network.hasNode(id)) return [];
    const transaction = new Transaction();
    transaction.failing = id;
    if (this.homes.has(id)) transaction.departures.push(id);
    for (const { name } of this.#groupsOf.get(id) ?? []) transaction.leave(name, id);
    for (const { name, plan } of this.#touch([id], transaction))
      transaction.edit(name).cause = plan?.parents.has(id) ? 'members' : 'network';
    const changes = this.commit(transaction);
    this.network.removeNode(id);
    this.onFail?.(id);
    return changes;
  }

  /** Adds or replaces a link. A tree changes only if that breaks a bound or makes a marked difference. */
  setLink(a: NodeId, b: NodeId, link: LinkChange): Change[] {
    const before = [this.network.link(a, b), this.network.link(b, a)];
    this.network.setLink(a, b, link);
    return this.#onLinkChanged(toId(a), toId(b), before);
  }

  removeLink(a: NodeId, b: NodeId): Change[] {
    const before = [this.network.link(a, b), this.network.link(b, a)];
    this.network.removeLink(a, b);
    return this.#onLinkChanged(toId(a), toId(b), before);
  }

  /** @internal */
  groupNamed(name: string): Group | undefined {
    return this.#groups.get(name);
  }

  /** @internal Plans every edited group first, since that may throw, and only then changes any. */
  commit(transaction: Transaction): Change[] {
    const changes: Change[] = [];
    for (const [group, update] of this.#prepare(transaction)) {
      this.#index(group, update);
      const change = group.apply(update, this.#version + 1);
      if (group.isEmpty) this.#groups.delete(group.name);
      else this.#groups.set(group.name, group);
      if (!change) continue;
      changes.push(change);
      this.#version = change.version;
    }
    return changes;
  }

  #prepare(transaction: Transaction): [Group, GroupUpdate][] {
    const { turn } = this.#planner;
    try {
      for (const leaf of this.homes.update(transaction)) {
        for (const { name } of this.#groupsOf.get(leaf) ?? [])
          if (!transaction.edit(name).requests.has(leaf))
            transaction.join(name, leaf, 'homed leaf');
      }
      const updates = Array.from(transaction.edits, ([name, edit]): [Group, GroupUpdate] => {
        const group = this.#groups.get(name) ?? new Group(name);
        return [group, this.#updater.updateOf(group, edit, transaction.failing)];
      });
      this.homes.commit();
      return updates;
    } catch (error) {
      this.#planner.turn = turn;
      this.homes.rollBack();
      this.#updater.forgetPlans();
      throw error;
    }
  }

  /** `before` has the link's old weights from `a` to `b`, and back. They are restored if planning throws. */
  #onLinkChanged(a: string, b: string, before: readonly (Link | undefined)[]): Change[] {
    const directions = [
      { from: a, to: b, before: before[0], after: this.network.link(a, b) },
      { from: b, to: a, before: before[1], after: this.network.link(b, a) },
    ];
    try {
      const transaction = new Transaction();
      for (const group of this.#touch([a, b], transaction))
        transaction.edit(group.name).cause = causeOf(group, directions);
      return this.commit(transaction);
    } catch (error) {
      for (const { from, to, before: link } of directions) {
        if (link) this.network.setLink(from, to, { ...link, oneWay: true });
        else this.network.removeLink(from, to);
      }
      throw error;
    }
  }

  /** Notes what a change to one node, or to the link between two, means for the homes. Returns the groups whose plans may use all of `ids`. */
  #touch(ids: readonly string[], transaction: Transaction): Group[] {
    const unshared = ids.find((id) => !this.#isShared(id));
    transaction.isBackboneChanged = unshared === undefined;
    if (unshared === undefined || typeof this.settings.root === 'function')
      this.#updater.forgetPlans();
    for (const id of ids) {
      if (!this.homes.has(id) || id === transaction.failing) continue;
      transaction.relinked.push(id);
      for (const { name } of this.#groupsOf.get(id) ?? []) transaction.edit(name);
    }
    return [...this.#groupsNear(unshared ?? ids[0])].filter(({ plan, members }) =>
      ids.every(
        (id) => this.#isShared(id) || !plan || plan.tree.root === id || members.includes(id),
      ),
    );
  }

  /** Whether every group may use a node. */
  #isShared(id: string): boolean {
    const { root, server, pool } = this.settings;
    return id === root || id === server || pool.has(id);
  }

  /** The groups whose trees may hold a node, and perhaps others. */
  #groupsNear(id: string): Iterable<Group> {
    const isAnywhere =
      this.#isShared(id) || (typeof this.settings.root === 'function' && !this.homes.has(id));
    return isAnywhere ? this.#groups.values() : (this.#groupsOf.get(id) ?? []);
  }

  #index(group: Group, { members, placed, leaving }: GroupUpdate): void {
    const note = (id: string, isIn: boolean): void => {
      const groups = this.#groupsOf.get(id) ?? new Set();
      if (isIn) this.#groupsOf.set(id, groups.add(group));
      else if (groups.delete(group) && groups.size === 0) this.#groupsOf.delete(id);
    };
    for (const id of placed.keys()) note(id, true);
    for (const id of leaving) note(id, false);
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

/** A change is marked if it makes an edge of the tree much worse, or a link outside it much better. */
function causeOf({ plan }: Group, directions: readonly Direction[]): Cause {
  const isMarked = ({ from, to, before, after }: Direction): boolean =>
    plan?.parents.get(to) === from
      ? isWorse(after, before, MARKED)
      : plan?.parents.get(from) !== to && isWorse(before, after, MARKED);
  const isSlight = ({ before, after }: Direction): boolean =>
    !isWorse(after, before, SLIGHT) && !isWorse(before, after, SLIGHT);
  return directions.some(isMarked) ? 'marked' : directions.every(isSlight) ? 'jitter' : 'network';
}

function isWorse(link: Link | undefined, than: Link | undefined, factor: number): boolean {
  if (!link || !than) return than !== undefined;
  return link.delay > factor * than.delay || link.cost > factor * than.cost;
}
