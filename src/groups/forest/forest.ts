import { drawEpoch } from '../../epoch.js';
import type { Network } from '../../network/model/network.js';
import { PairSet } from '../../network/model/pair-set.js';
import { Journal } from '../../trees/live/journal.js';
import type { Density, Homes } from '../homes/homes.js';
import { Share } from '../limits/share.js';
import { Usage } from '../limits/usage.js';
import { WaitingTrees } from '../limits/waiting.js';
import type { Configuration } from '../options.js';
import { Planner } from '../planning/planner.js';
import { type GroupSettings, groupSettingsOf } from '../settings.js';
import { type Context, withSettings } from './context.js';
import { DriftMeter } from './drift.js';
import { Group } from './group.js';
import { GroupTree } from './group-tree.js';
import { Ledger } from './ledger.js';
import { NO_NODE, Scope } from './scope.js';

const NO_GROUPS: ReadonlySet<Group> = new Set();

/** All that a manager keeps between calls: a live tree for each group, and what they share. A `Revision` changes it. */
export class Forest implements Context {
  readonly network: Network;
  readonly settings: GroupSettings;
  readonly journal = new Journal();
  readonly servers = new Set<number>();
  readonly drained = new Set<number>();
  readonly forbidden = new PairSet();
  /** The groups that have options of their own, by name, whether or not they have members. */
  readonly configurations = new Map<string, { options: Configuration; context: Context }>();
  /** Both are undefined unless `capacity` or `maxConnections` is set. */
  readonly usage: Usage | undefined;
  readonly waiting: WaitingTrees | undefined;
  /** The groups that have members, by name. */
  readonly groups = new Map<string, Group>();
  /** The groups that are owed some search, the longest waiting first. */
  readonly backlog = new Set<Group>();
  /** The scope of the groups whose members are all servers or homed leaves. */
  readonly serverScope: Scope;
  readonly ledger = new Ledger();
  readonly drift = new DriftMeter();
  readonly planner: Planner;
  /** Undefined until there is a homed leaf. */
  homes: Homes | undefined;
  density: Density = { leaves: 0, groups: 0, subscriptions: 0 };
  /** Whether the tiles have members that are not homed, for which the root then keeps a neighbour. */
  hasPeers = false;
  /** The version of the last change. */
  version = 0;
  /** Tells this manager's routes from an earlier one's, whose versions may be higher than those of its last save. */
  readonly epoch = drawEpoch();
  /** By node: the groups in which it is the root or a member, but not a homed leaf. */
  readonly #groupsAt = new Map<number, Set<Group>>();

  constructor(network: Network, settings: GroupSettings) {
    this.network = network;
    this.settings = settings;
    const usage =
      (settings.capacity ?? settings.maxConnections) === undefined ? undefined : new Usage(this);
    this.usage = usage;
    this.planner = new Planner(this, usage && new Share(usage, this.ledger));
    this.waiting = usage && new WaitingTrees(usage);
    for (const id of [settings.root, settings.server, ...settings.pool])
      if (typeof id === 'string' && network.hasNode(id)) this.servers.add(network.indexOf(id));
    this.serverScope = new Scope(this);
    this.serverScope.isShared = true;
    this.serverScope.setRoot(this.fixedRoot);
    for (const node of this.servers) this.serverScope.add(node);
    this.journal.clear();
  }

  /** The index of the root of all groups, or `NO_NODE` if that is down or each group has its own. */
  get fixedRoot(): number {
    const { root } = this.settings;
    const node =
      typeof root === 'string' && this.network.hasNode(root) ? this.network.indexOf(root) : NO_NODE;
    return this.servers.has(node) ? node : NO_NODE;
  }

  /** Whether every group may use a node while it is up. */
  isServer(id: string): boolean {
    const { root, server, pool } = this.settings;
    return id === root || id === server || pool.has(id);
  }

  newGroup(name: string): Group {
    return new Group(new GroupTree(name, this, this.serverScope, this.settings.minimize));
  }

  /** Gives a group these options in place of any that it had. Its tree follows in the next revision. */
  configure(name: string, options: Configuration): void {
    const { configurations } = this;
    const former = configurations.get(name);
    const set = (next: typeof former): unknown =>
      next ? configurations.set(name, next) : configurations.delete(name);
    const context = withSettings(this, groupSettingsOf(this.settings, options));
    this.journal.record(() => set(former));
    set(Object.keys(options).length > 0 ? { options, context } : undefined);
  }

  contextOf(name: string): Context {
    return (this.configurations.size > 0 && this.configurations.get(name)?.context) || this;
  }

  /** Says whether that is a change. */
  setDrained(node: number, isDrained: boolean): boolean {
    const { drained } = this;
    if (drained.has(node) === isDrained) return false;
    this.journal.record(() => (isDrained ? drained.delete(node) : drained.add(node)));
    if (isDrained) drained.add(node);
    else drained.delete(node);
    return true;
  }

  /** Says whether that is a change. */
  setForbidden(a: number, b: number, isForbidden: boolean): boolean {
    const { forbidden } = this;
    if (forbidden.has(a, b) === isForbidden) return false;
    this.journal.record(() => forbidden.set(a, b, !isForbidden));
    forbidden.set(a, b, isForbidden);
    return true;
  }

  /** The groups in which a node is the root or a member, but not a homed leaf. */
  groupsAt(node: number): ReadonlySet<Group> {
    return this.#groupsAt.get(node) ?? NO_GROUPS;
  }

  setGroupAt(node: number, group: Group, isIn: boolean): void {
    const groups = this.#groupsAt.get(node);
    if (!isIn) {
      if (groups?.delete(group) && groups.size === 0) this.#groupsAt.delete(node);
    } else if (groups) groups.add(group);
    else this.#groupsAt.set(node, new Set([group]));
  }
}
