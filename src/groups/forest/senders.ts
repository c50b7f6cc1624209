import { floats } from '../../network/graph/arrays.js';
import type { LivePaths } from '../../network/views/live-paths.js';
import type { SenderGoal } from '../../trees/live/goal.js';
import { PairRoutes, type PairTerms } from '../../trees/problem/pair-routes.js';
import type { Context } from './context.js';
import type { HomedLeaf, LeafSet } from './leaf-set.js';
import type { Scope } from './scope.js';

/** What the senders must know of their group's tree. */
interface Owner {
  readonly context: Context;
  readonly scope: Scope;
  readonly leaves: LeafSet | undefined;
  readonly memberCount: number;
  isMember(slot: number): boolean;
  homeSlotOf(leaf: HomedLeaf): number;
}

/** Who sends in a group that has the option `senders`, by slot, and the longest of their fastest routes to a member. */
export class GroupSenders implements SenderGoal {
  readonly count: number[] = [];
  readonly leafDelay: number[] = [];
  readonly receives: number[] = [];
  /** 1 for a node that sends itself. */
  readonly sends: number[] = [];
  /** The node that was farthest from the scope's chosen sender when that was chosen. */
  #farthest = -1;
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  /** A listed node sends while it is a member, the given root or a server. In an empty group nobody does. */
  update(): void {
    const owner = this.#owner;
    const { view, root, rootNode } = owner.scope;
    const { settings, servers, network } = owner.context;
    const senders = owner.memberCount > 0 || owner.leaves?.size ? settings.senders : undefined;
    const isRootHomed = [...(owner.leaves?.present() ?? [])].some(({ node }) => node === rootNode);
    for (let v = 0; v < view.size; v++) {
      const isMember = owner.isMember(v) || (v === root && isRootHomed);
      const takesPart = isMember || (v === root && settings.root !== undefined);
      const sends =
        senders === 'all'
          ? takesPart
          : view.roles[v] &&
            (takesPart || servers.has(view.nodes[v])) &&
            senders?.has(view.idAt(v));
      this.count[v] = this.sends[v] = sends ? 1 : 0;
      this.receives[v] = isMember ? 1 : 0;
      this.leafDelay[v] = -Infinity;
    }
    for (const leaf of owner.leaves?.present() ?? []) {
      const home = owner.homeSlotOf(leaf);
      if (home < 0 || !view.roles[home]) continue;
      this.receives[home] = 1;
      if (!this.isSender(leaf)) continue;
      const delay = network.adjacency.get(leaf.node, leaf.home)?.delay ?? 0;
      this.count[home]++;
      this.leafDelay[home] = Math.max(this.leafDelay[home], delay);
    }
  }

  isSender({ node }: HomedLeaf): boolean {
    const { settings, network } = this.#owner.context;
    return settings.senders === 'all' || settings.senders?.has(network.idOf(node)) === true;
  }

  /**
   * The longest of the fastest routes from a sender to a member. Unless it `isExact` it may be too short: it is then the
   * longest from one sender, whose routes the scope keeps up to date.
   */
  longestRoute(isExact: boolean): number {
    const { scope, leaves } = this.#owner;
    const paths = scope.fromSender as LivePaths;
    if (isExact || leaves) {
      const { pairs, slots } = this.pairs();
      const { length, sender } = new PairRoutes(pairs).farthest();
      if (sender >= 0 && sender < slots.length && !leaves) this.#followFrom(slots[sender]);
      return length;
    }
    if (!this.sends[paths.root] || scope.fastest.distance[paths.root] === Infinity)
      this.#followFrom(
        this.sends.findIndex((sends, v) => sends && scope.fastest.distance[v] < Infinity),
      );
    const [farthest, length] = this.#farthestMember();
    if (farthest === this.#farthest || !this.sends[farthest]) return length;
    // The member that is farthest from one sender is often an end of the longest route.
    this.#followFrom(farthest);
    const [next, longer] = this.#farthestMember();
    this.#farthest = next;
    return Math.max(length, longer);
  }

  /** The senders and members that have a route from the root. The graph has the nodes in `slots`, and then the homed leaves. */
  pairs(): { pairs: PairTerms; slots: number[] } {
    const owner = this.#owner;
    const { scope } = owner;
    const { view } = scope;
    const slots = [...view.roles.keys()].filter((v) => view.roles[v]);
    const leaves = [...(owner.leaves?.present() ?? [])].filter(
      (leaf) => scope.fastest.distance[owner.homeSlotOf(leaf)] < Infinity,
    );
    const nodes = [...slots.map((v) => view.nodes[v]), ...leaves.map(({ node }) => node)];
    const hopDelay = floats(nodes.length).fill(Infinity);
    const [senders, members]: number[][] = [[], []];
    for (const [place, v] of slots.entries()) {
      if (scope.forwards(v)) hopDelay[place] = view.hopDelay[v];
      if (scope.fastest.distance[v] === Infinity) continue;
      if (this.sends[v]) senders.push(place);
      if (owner.isMember(v)) members.push(place);
    }
    for (const [i, leaf] of leaves.entries()) {
      if (this.isSender(leaf)) senders.push(slots.length + i);
      members.push(slots.length + i);
    }
    const links =
      leaves.length > 0
        ? owner.context.network.subgraph(nodes, []).twoWay
        : view.toGraph(slots, []);
    return { pairs: { links, hopDelay, senders, members }, slots };
  }

  #followFrom(sender: number): void {
    const paths = this.#owner.scope.fromSender as LivePaths;
    if (sender === paths.root) return;
    paths.restart(sender);
    paths.update();
  }

  /** The member that is farthest from the chosen sender, or −1, and the delay of its route. */
  #farthestMember(): [slot: number, delay: number] {
    const { view, fromSender } = this.#owner.scope;
    const { distance, root } = fromSender as LivePaths;
    let farthest = -1;
    for (let v = 0; v < view.size; v++)
      if (this.receives[v] && v !== root && distance[v] < Infinity)
        if (farthest < 0 || distance[v] > distance[farthest]) farthest = v;
    return [farthest, farthest < 0 ? 0 : distance[farthest] - view.hopDelay[root]];
  }
}
