import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import type { LinkChange } from '../network/model/values.js';
import { BOOLEAN, checkOptions, checkValue, FUNCTION, type Rules } from '../options.js';
import type { Routes } from '../routes.js';
import type { Tree } from '../trees/result/tree.js';
import type { Change, GroupChange } from './change.js';
import { checkJoinable, configurationOf } from './configure.js';
import { Forest } from './forest/forest.js';
import { NO_NODE } from './forest/scope.js';
import { snapshotOf } from './forest/snapshot.js';
import { type Detachment, detachmentOf } from './limits/detachment.js';
import { type Load, loadOf } from './limits/load.js';
import {
  CHOICE_RULES,
  type ConfigureOptions,
  SHARED_RULES,
  type SharedOptions,
  type TreeChoices,
} from './options.js';
import { commit } from './revision/commit.js';
import { addNode, changeLink, failNode, setDrained } from './revision/network-edits.js';
import { Revision } from './revision/revision.js';
import { Transaction } from './revision/transaction.js';
import { allRoutesOf, type Distances, routesAfter } from './routes.js';
import { readSavedGroups, SAVED, type SavedGroups, type SavedPlayers } from './saved/format.js';
import { restore } from './saved/restore.js';
import { save } from './saved/save.js';
import { settingsOf } from './settings.js';

export interface GroupOptions extends TreeChoices, SharedOptions {
  /** What `save` returned. The manager goes on from there. */
  readonly saved?: SavedGroups | undefined;
}

const RULES: Rules<GroupOptions> = { ...CHOICE_RULES, ...SHARED_RULES, saved: SAVED };

/** @internal What an `AoiManager` hears from its manager, and adds to what is saved. */
export interface Players extends Distances {
  onFail(id: string): void;
  save(): SavedPlayers;
}

/**
 * Keeps a tree for each group as members and the network change, and tells which edges changed.
 * It takes charge of the network: change that only through the manager.
 *
 * A call checks its input and fills in a `Transaction`, which a `Revision` then carries out on the forest.
 */
export class GroupManager {
  /** The changes that restoring made to saved trees which no longer fitted the network or the options. */
  repairs: readonly Change[] = [];
  /** @internal */
  readonly forest: Forest;
  /** @internal */
  players: Players | undefined;
  /** @internal The players that were restored, until an `AoiManager` takes them. */
  savedPlayers: SavedPlayers | null = null;
  /** @internal The `changes` of what was restored, which tells one save from another. */
  restoredChanges = -1;
  /** The transaction that is being filled in. */
  #transaction: Transaction | undefined;
  #isPlanning = false;

  constructor(network: Network, options: GroupOptions = {}) {
    checkNetwork('GroupManager', network);
    checkOptions('GroupManager', options, RULES);
    const { saved: given, ...others } = options;
    const saved = given && readSavedGroups(given);
    this.forest = new Forest(network, settingsOf(network, others, saved?.servers));
    if (saved) this.restore(saved);
  }

  join(group: NodeId, id: NodeId): GroupChange {
    return this.#request('join', toId(group), this.indexOf(id, 'member'));
  }

  leave(group: NodeId, id: NodeId): GroupChange {
    return this.#request('leave', toId(group), this.#isUp(id) ? this.indexOf(id) : NO_NODE);
  }

  /**
   * Makes the calls in `run` as one: the trees are planned once, at the end, and the changes are net. Inside it, calls
   * return empty changes, and the groups read as they were before. If it throws, nothing has changed.
   */
  batch(run: () => unknown): Change[] {
    checkValue('The argument of batch', run, FUNCTION);
    return this.transact(() => {
      if (run() instanceof Promise)
        throw new ArborcastError(
          'INVALID_OPTION',
          'batch takes a function that is not async. Await what it needs first.',
        );
    });
  }

  /**
   * Gives a group options of its own, beside those that it was given before. It need not have members yet, and keeps the
   * options when it has none left. Null, for one option or for all, goes back to the manager's.
   */
  configure(group: NodeId, options: ConfigureOptions | null): Change[] {
    const name = toId(group);
    const configuration = configurationOf(this.forest, name, options);
    return this.transact(({ requests }) => {
      this.forest.configure(name, configuration);
      requests.push({ kind: 'configure', name });
    });
  }

  /** Plans all trees again, for the least cost of all together. It takes far longer than any other call. */
  rebalance(): Change[] {
    return this.transact(({ requests }) => requests.push({ kind: 'rebalance' }));
  }

  /** Has a node stop forwarding, until `addNode` names it again. It stays in its groups, and still sends its own messages. */
  drain(node: NodeId): Change[] {
    const index = this.indexOf(node);
    return this.transact((transaction) => setDrained(this.forest, transaction, index, true));
  }

  /** What a node sends over all groups, in the unit of their rates, and the number of its neighbours. */
  load(node: NodeId): Load {
    this.#checkIdle();
    const { network } = this.forest;
    return network.hasNode(node)
      ? loadOf(this.forest, network.indexOf(node))
      : { rate: 0, connections: 0 };
  }

  /** Why a member is not in its group's tree; undefined unless it is detached. */
  whyDetached(group: NodeId, id: NodeId): Detachment | undefined {
    this.#checkIdle();
    const { forest } = this;
    const found = forest.groups.get(toId(group));
    return found?.detached.includes(toId(id))
      ? detachmentOf(forest, found, forest.network.indexOf(id))
      : undefined;
  }

  /** The current tree; undefined if the group is empty or its root has failed. */
  tree(group: NodeId): Tree | undefined {
    this.#checkIdle();
    const found = this.forest.groups.get(toId(group));
    if (!found || found.root === NO_NODE) return undefined;
    const tree = found.snapshot ?? snapshotOf(found, this.#transaction);
    if (!this.#transaction) found.snapshot = tree;
    return tree;
  }

  /** What the `Router`s of the nodes that some changes concern must be told, by node. It takes one change, or a list. */
  routes(changes: Change | readonly Change[]): Map<string, Routes> {
    this.#checkIdle();
    return routesAfter(this.forest, changes, this.players);
  }

  /** All of a node's routes, for a `Router` that starts or has been out of reach. */
  routesOf(node: NodeId): Routes {
    this.#checkIdle();
    return allRoutesOf(this.forest, toId(node), this.players);
  }

  /** The names of the groups that have members. */
  groups(): string[] {
    return [...this.forest.groups.keys()];
  }

  /** A group's members, the detached included. */
  members(group: NodeId): string[] {
    const { network, groups } = this.forest;
    return (
      groups
        .get(toId(group))
        ?.allMembers()
        .map((node) => network.idOf(node)) ?? []
    );
  }

  /** The distinct neighbours of a node across all trees: the connections that it must hold. */
  neighbours(node: NodeId): string[] {
    const { network, ledger } = this.forest;
    if (!network.hasNode(node)) return [];
    return Array.from(ledger.neighbours(network.indexOf(node)), (other) => network.idOf(other));
  }

  /** Adds a node, as yet without links. With `pool` it may relay; so may a pool node that comes back, or was drained. */
  addNode(node: NodeId, options: { readonly pool?: boolean | undefined } = {}): Change[] {
    checkOptions('addNode', options, { pool: BOOLEAN });
    const id = toId(node);
    const { network, settings } = this.forest;
    const joinsPool = options.pool === true && !settings.pool.has(id);
    if (joinsPool && this.#isHomedLeaf(id))
      throw new ArborcastError(
        'INVALID_OPTION',
        `${show(id)} is a leaf in some tiles, so it cannot join the pool.`,
      );
    if (this.#isUp(id) && !joinsPool && !this.forest.drained.has(network.indexOf(id))) return [];
    return this.transact((transaction) => addNode(this.forest, transaction, id, joinsPool));
  }

  /** Takes a node out of the network, and so out of every group and every tree. */
  fail(node: NodeId): Change[] {
    if (!this.#isUp(node)) return [];
    return this.transact((transaction) => {
      failNode(this.forest, transaction, this.indexOf(node));
      this.players?.onFail(toId(node));
    });
  }

  /** Adds or replaces a link. Without a `cost`, one that was given earlier stays. Jitter changes no tree. */
  setLink(a: NodeId, b: NodeId, link: LinkChange): Change[] {
    return this.#changeLink(a, b, () => this.forest.network.setLink(a, b, link));
  }

  /** Under `estimate`, the two are not joined again until `setLink` names them. */
  removeLink(a: NodeId, b: NodeId, options?: Pick<LinkChange, 'oneWay'>): Change[] {
    return this.#changeLink(a, b, () => this.forest.network.removeLink(a, b, options));
  }

  /** The groups and their trees as plain JSON, for the option `saved`. The network is not part of it. */
  save(): SavedGroups {
    if (this.#transaction)
      throw new ArborcastError(
        'INVALID_STATE',
        'A manager cannot be saved inside a batch. Save it after the batch.',
      );
    return save(this.forest, this.players?.save() ?? this.savedPlayers);
  }

  /** @internal The manager must be new. */
  restore(saved: SavedGroups): void {
    this.repairs = restore(this.forest, saved);
    this.savedPlayers = saved.players;
    this.restoredChanges = saved.changes;
  }

  /** @internal The index of a node that is up. `role` names it in an error. */
  indexOf(id: NodeId, role = 'node'): number {
    const index = this.forest.network.indexOf(id, role);
    if (!this.#transaction?.down.has(index)) return index;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The ${role} ${show(toId(id))} has failed in this batch. Add the node again first.`,
    );
  }

  /** @internal Lets the batch that is open, if there is one, undo something that is not the manager's own. */
  onUndo(undo: () => void): void {
    if (this.#transaction) this.forest.journal.record(undo);
  }

  /** @internal */
  get isInBatch(): boolean {
    return this.#transaction !== undefined;
  }

  /**
   * @internal Has `fill` add to the open transaction, or else to a new one that is then carried out. With `improves`,
   * trees that it does not touch may change too.
   */
  transact(fill: (transaction: Transaction) => unknown, improves = true): Change[] {
    this.#checkIdle();
    const { forest } = this;
    const isOutermost = !this.#transaction;
    const transaction = this.#transaction ?? new Transaction();
    const { requests, afterwards } = transaction;
    const marks = {
      journal: forest.journal.length,
      requests: requests.length,
      afterwards: afterwards.length,
    };
    let revision: Revision | undefined;
    this.#transaction = transaction;
    try {
      fill(transaction);
      if (!isOutermost) return [];
      this.#isPlanning = true;
      checkJoinable(forest, requests);
      revision = new Revision(forest, transaction);
      revision.apply();
      revision.plan(improves && !revision.isOnlyJitter);
    } catch (error) {
      forest.journal.rollBack(marks.journal);
      revision?.recover();
      requests.length = marks.requests;
      afterwards.length = marks.afterwards;
      throw error;
    } finally {
      if (isOutermost) this.#transaction = undefined;
      this.#isPlanning = false;
    }
    const changes = commit(forest, revision);
    for (const node of transaction.down) forest.network.removeNode(forest.network.idOf(node));
    return changes;
  }

  #changeLink(a: NodeId, b: NodeId, change: () => void): Change[] {
    const [u, v] = [this.indexOf(a), this.indexOf(b)];
    return this.transact((transaction) => changeLink(this.forest, transaction, u, v, change));
  }

  #isUp(id: NodeId): boolean {
    const { network } = this.forest;
    return network.hasNode(id) && !this.#transaction?.down.has(network.indexOf(id));
  }

  #isHomedLeaf(id: string): boolean {
    const { network, homes } = this.forest;
    const node = network.hasNode(id) ? network.indexOf(id) : NO_NODE;
    const isJoining = this.#transaction?.requests.some(
      (request) => request.kind === 'join as leaf' && request.node === node,
    );
    return isJoining || homes?.leafAt(node) !== undefined;
  }

  #checkIdle(): void {
    if (!this.#isPlanning) return;
    throw new ArborcastError(
      'INVALID_STATE',
      "A function in a manager's options cannot change that manager or ask for its trees. Do so after the call.",
    );
  }

  /** Returns the group's own change, which is empty if it has none, with those of the other groups. */
  #request(kind: 'join' | 'leave', group: string, node: number): GroupChange {
    const { network, groups, version } = this.forest;
    const others =
      node === NO_NODE
        ? []
        : this.transact(({ requests }) => requests.push({ kind, group, node }), false);
    if (others[0]?.group === group) return Object.assign(others.shift() as Change, { others });
    const { root = NO_NODE, detached = [] } = groups.get(group) ?? {};
    const rootId = root === NO_NODE ? undefined : network.idOf(root);
    return {
      group,
      version,
      root: rootId,
      formerRoot: rootId,
      joined: [],
      left: [],
      added: [],
      removed: [],
      opened: [],
      closed: [],
      detached,
      others,
    };
  }
}
