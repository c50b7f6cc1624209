import { EstimatingView } from '../../network/views/estimating-view.js';
import { LivePaths } from '../../network/views/live-paths.js';
import { Nearby } from '../../network/views/nearby.js';
import { NetworkView, type Role } from '../../network/views/network-view.js';
import { optionFor } from '../../trees/problem/options.js';
import type { Context } from './context.js';

/**
 * The length of each node's list of nearby forwarders, in a tree that lives long. Where connections are limited, the best
 * parent is often a farther one to which a link is open.
 */
const NEARBY_LENGTH = { usual: 12, withFewConnections: 32 } as const;

/** Stands for the root in the tree of homes, if each group has a root of its own. It is no node of the network. */
export const VIRTUAL_ROOT = -2;
export const NO_NODE = -1;

const VIRTUAL_ROLE: Role = { canForward: true, rent: 0, hopDelay: 0 };
const LEAF_ROLE: Role = { canForward: false, rent: 0, hopDelay: 0 };

/**
 * The nodes that a tree may use, with their nearest neighbours and their fastest routes from the root. Groups that
 * use only the servers share one scope. Every change goes into the journal; after it is undone, call `recover`.
 */
export class Scope {
  readonly view: NetworkView;
  readonly nearby: Nearby;
  readonly fastest: LivePaths;
  /** The routes with the fewest hops, which are kept only under a limit on hops. */
  readonly fewestHops: LivePaths | undefined;
  /** Kept only with senders: the fastest routes from one of them, which is likely to have the longest. */
  readonly fromSender: LivePaths | undefined;
  /** Whether this is the scope of the servers alone, which any number of groups may use. */
  isShared = false;
  /** The root's slot, or −1 if there is no root. */
  root = -1;
  /** By slot: the degree limit that the user has set, or 1 for a leaf. */
  readonly maxDegree: number[] = [];
  /** The slots whose nodes have been removed since the last commit. Their trees must let go of them. */
  removed: number[] = [];
  readonly #context: Context;
  readonly #paths: LivePaths[];
  /** The slots of servers that may forward only because they are members or homes. */
  #invited: Set<number> | undefined;
  /** Whether only servers forward, as in the tree of homes. */
  readonly #hasOnlyLeaves: boolean;

  constructor(context: Context, homes?: { view: NetworkView; isByDelay: boolean }) {
    const { network, settings } = context;
    const isTwoWay = settings.senders !== undefined;
    const view =
      homes?.view ??
      (settings.estimate
        ? new EstimatingView(network, context.forbidden, isTwoWay)
        : new NetworkView(network, isTwoWay));
    this.view = view;
    this.nearby = new Nearby(
      view,
      homes?.isByDelay ?? settings.minimize !== 'cost',
      NEARBY_LENGTH[
        settings.maxConnections === undefined || homes ? 'usual' : 'withFewConnections'
      ],
    );
    this.fastest = new LivePaths(view, 'delay');
    this.fewestHops = settings.maxHops < Infinity ? new LivePaths(view, 'hops') : undefined;
    this.fromSender = settings.senders && new LivePaths(view, 'delay');
    this.#context = context;
    this.#paths = [this.fastest, this.fewestHops, this.fromSender].filter((paths) => !!paths);
    this.#hasOnlyLeaves = homes !== undefined;
  }

  get rootNode(): number {
    return this.root < 0 ? NO_NODE : this.view.nodes[this.root];
  }

  /** A node's slot if it is in the scope, and else −1. */
  slotOf(node: number): number {
    const slot = this.view.slotOf(node);
    return slot >= 0 && this.view.roles[slot] ? slot : -1;
  }

  /** A scope with the same nodes in the same slots, which can then change by itself. In another context, their roles are new. */
  fork(context = this.#context): Scope {
    const scope = new Scope(context);
    scope.view.copy(this.view);
    scope.root = this.root;
    scope.removed = [...this.removed];
    for (const limit of this.maxDegree) scope.maxDegree.push(limit);
    for (let slot = 0; context !== this.#context && slot < this.view.size; slot++)
      if (this.view.roles[slot]) scope.#assignRole(slot);
    scope.restart();
    return scope;
  }

  /** Whether a node may pass on what it receives. A root that may not still sends. */
  forwards(slot: number): boolean {
    const { settings, drained } = this.#context;
    return slot === this.root
      ? !settings.leaves(this.view.idAt(slot)) && !drained.has(this.view.nodes[slot])
      : this.view.roles[slot]?.canForward === true;
  }

  /** Gives a node its role anew, after it has been drained or has resumed. */
  reassign(slot: number): void {
    this.#assignRole(slot);
    this.restart();
  }

  /** Tells whether a node is a member or a home, and says whether that has changed its role. */
  setTerminal(slot: number, isTerminal: boolean): boolean {
    const { settings, servers, journal } = this.#context;
    if (!settings.mayRelay || !servers.has(this.view.nodes[slot])) return false;
    this.#invited ??= new Set();
    const invited = this.#invited;
    if (invited.has(slot) === isTerminal) return false;
    const set = (isIn: boolean): unknown => (isIn ? invited.add(slot) : invited.delete(slot));
    journal.record(() => set(!isTerminal));
    set(isTerminal);
    if (!this.view.roles[slot] || settings.mayRelay(this.view.idAt(slot))) return false;
    this.reassign(slot);
    return true;
  }

  /** The end of a link whose estimates rest on that link, because the other end is a landmark; or −1. */
  estimatedBy(u: number, v: number): number {
    const { view } = this;
    if (!(view instanceof EstimatingView) || view.isLandmark(u) === view.isLandmark(v)) return -1;
    return view.isLandmark(u) ? v : u;
  }

  /** Returns the node's slot. A node that is in the scope stays as it is. */
  add(node: number): number {
    const { view } = this;
    let slot = view.slotOf(node);
    if (slot >= 0 && view.roles[slot]) return slot;
    if (slot < 0) {
      const reserved = view.reserve(node);
      this.#context.journal.record(() => view.release(reserved));
      this.maxDegree[reserved] = 0;
      slot = reserved;
    }
    this.#assignRole(slot);
    this.nearby.forget(slot);
    if (view.roles[slot]?.canForward) this.nearby.addSource(slot, view.arcsFrom(slot));
    for (const paths of this.#paths) paths.onNodeAdded(slot);
    return slot;
  }

  /** Adds a node that has become a server. One that is in the scope already may now be a relay, and so have a rent. */
  addServer(node: number): number {
    const slot = this.slotOf(node);
    if (slot < 0) return this.add(node);
    this.#assignRole(slot);
    this.nearby.forget(slot);
    return slot;
  }

  remove(slot: number): void {
    const { view } = this;
    if (slot === this.root) this.setRoot(NO_NODE);
    if (slot === this.fromSender?.root) this.fromSender.restart(-1);
    for (const paths of this.#paths) paths.onPathLost(slot);
    // Most of the many lists of homed leaves are never read again.
    if (view.roles[slot]?.canForward && this.#hasOnlyLeaves) this.nearby.forgetAll();
    else if (view.roles[slot]?.canForward) this.nearby.removeSource(slot);
    this.#setRole(slot, undefined, 0);
    this.setTerminal(slot, false);
    this.removed.push(slot);
  }

  /** The node joins the scope if it must. Edges lead from a root even if it is a leaf. */
  setRoot(node: number): void {
    const former = this.root;
    const slot = node === NO_NODE ? -1 : this.add(node);
    if (slot === former) return;
    this.#context.journal.record(() => {
      this.root = former;
    });
    this.root = slot;
    for (const changed of [former, slot]) if (changed >= 0) this.#assignRole(changed);
    this.restart();
  }

  /** Takes in a changed link between two slots, and says whether it may change a route from the root. */
  onLinkChanged(u: number, v: number): boolean {
    const { view, nearby } = this;
    const { roles } = view;
    const moved = this.estimatedBy(u, v);
    if (moved >= 0 && view instanceof EstimatingView) {
      // All its links may have changed, as if it had left and come again.
      view.forgetPosition(moved);
      nearby.forget(moved);
      if (roles[moved]?.canForward) {
        nearby.removeSource(moved);
        nearby.addSource(moved, view.arcsFrom(moved));
      }
      for (const paths of this.#paths) {
        paths.onPathLost(moved);
        paths.onNodeAdded(moved);
      }
      return true;
    }
    if (roles[v]?.canForward) this.nearby.forget(u);
    if (roles[u]?.canForward) this.nearby.forget(v);
    let changesRoute = false;
    for (const paths of this.#paths) {
      if (paths.onArcChanged(u, v)) changesRoute = true;
      if (paths.onArcChanged(v, u)) changesRoute = true;
    }
    return changesRoute;
  }

  /** Brings the routes up to date with the changes so far. */
  update(): void {
    for (const paths of this.#paths) paths.update();
  }

  /** Forgets all that was worked out from the links. */
  restart(): void {
    const { view, rootNode } = this;
    const { servers, settings } = this.#context;
    if (view instanceof EstimatingView) {
      const hasOwnRoot = rootNode !== NO_NODE && settings.root !== undefined;
      view.setLandmarks([...servers, ...(hasOwnRoot && !servers.has(rootNode) ? [rootNode] : [])]);
    }
    this.nearby.forgetAll();
    for (const paths of this.#paths) paths.restart(paths === this.fromSender ? -1 : this.root);
  }

  /** Brings the scope back into step after a failed call has been undone. */
  recover(): void {
    this.removed = [];
    this.restart();
    this.update();
  }

  /** Frees the slots of the removed nodes. */
  commit(): void {
    if (this.removed.length === 0) return;
    for (const slot of new Set(this.removed)) if (!this.view.roles[slot]) this.view.release(slot);
    this.removed = [];
  }

  /** Gives a node the role that the options and the present root mean for it. */
  #assignRole(slot: number): void {
    const { settings, servers, drained } = this.#context;
    const node = this.view.nodes[slot];
    if (node === VIRTUAL_ROOT) {
      this.#setRole(slot, VIRTUAL_ROLE, Infinity);
      return;
    }
    const id = this.view.idAt(slot);
    const isRoot = slot === this.root;
    const isServer = servers.has(node);
    const isBarred = isServer
      ? settings.mayRelay?.(id) === false && !this.#invited?.has(slot)
      : this.#hasOnlyLeaves;
    if (!isRoot && (isBarred || drained.has(node) || settings.leaves(id))) {
      this.#setRole(slot, LEAF_ROLE, 1);
      return;
    }
    const isOrigin = isRoot || id === settings.root;
    const role = {
      canForward: true,
      rent: isServer && !isOrigin ? optionFor(settings, 'rent', id) : 0,
      hopDelay: isOrigin && !settings.senders ? 0 : optionFor(settings, 'hopDelay', id),
    };
    // Among senders, a second neighbour would make the root forward.
    const isLeafRoot = isRoot && settings.senders && !this.forwards(slot);
    this.#setRole(slot, role, isLeafRoot ? 1 : optionFor(settings, 'maxDegree', id));
  }

  #setRole(slot: number, role: Role | undefined, maxDegree: number): void {
    const { view } = this;
    const [formerRole, formerLimit] = [view.roles[slot], this.maxDegree[slot]];
    this.#context.journal.record(() => {
      view.setRole(slot, formerRole);
      this.maxDegree[slot] = formerLimit;
    });
    view.setRole(slot, role);
    this.maxDegree[slot] = maxDegree;
  }
}
