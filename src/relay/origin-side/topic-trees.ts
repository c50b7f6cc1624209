import { ArborcastError, show } from '../../errors.js';
import { type Hops, Route } from '../../fanout/route.js';
import { GroupManager } from '../../groups/manager.js';
import type { GroupOptions } from '../../groups/options.js';
import { checkNetwork, Network } from '../../network/network.js';
import type { EntityTopic } from '../../replication/entity.js';
import type { Path } from '../../wire/messages.js';
import type { RelayFeed } from './relay-feed.js';

/** A topic's tree, pruned for one tier. */
export interface Branches {
  /** Equal for equal paths, whose topics then travel as one packet. */
  readonly key: string;
  readonly path: Path;
  readonly recipients: ReadonlySet<string>;
}

/** Planning holds up the tick, so it is rationed. A topic that has to wait is sent straight from the origin. */
const PLANS_PER_TICK = 8;
const EFFORT = 0.1;
const MAX_GROUPS = 8192;

interface Member {
  readonly feed: RelayFeed;
  readonly peers: readonly string[];
}

/**
 * Keeps a tree for each topic over the origin and the relays that need it, on the links that are open.
 * Topics that the same relays need share one group.
 */
export class TopicTrees {
  readonly #options: GroupOptions & { root: string };
  readonly #latencies: Network;
  readonly #tierCount: number;
  #members: readonly Member[] = [];
  #groups: GroupManager;
  #groupCount = 0;
  #plansLeft = 0;
  /** Without a route, fewer than two relays need the topic. */
  #byTopic = new WeakMap<EntityTopic, { route: Route | undefined; byTier: Branches[] }>();

  constructor(latencies: Network, tierCount: number, options: GroupOptions & { root: string }) {
    checkNetwork('Origin', latencies);
    latencies.indexOf(options.root, 'origin');
    // A packet carries its own path, so a changed tree costs no reconnect and need not resemble the last.
    this.#options = { ...options, strategy: 'rebuild', effort: EFFORT };
    this.#latencies = latencies;
    this.#tierCount = tierCount;
    this.#groups = this.#manage();
  }

  /** The delay from the origin; undefined for a relay that the network does not link to it. */
  delayTo(relay: string): number | undefined {
    return this.#latencyOf(this.#options.root, relay)?.delay;
  }

  check(relay: string): void {
    if (this.delayTo(relay) !== undefined) return;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The network has no link from the origin ${show(this.#options.root)} to the relay ${show(relay)}. Add one.`,
    );
  }

  /** Takes in what has changed since the last tick. A topic then has one tree for the whole of this one. */
  update(feeds: readonly RelayFeed[]): void {
    const streaming = feeds.filter(
      ({ progress, broker }) => progress.state === 'streaming' && !broker,
    );
    const isSame =
      streaming.length === this.#members.length &&
      this.#members.every(({ feed, peers }, i) => feed === streaming[i] && peers === feed.peers);
    if (!isSame || this.#groupCount > MAX_GROUPS) {
      this.#members = streaming.map((feed) => ({ feed, peers: feed.peers }));
      this.#groups = this.#manage();
      this.#groupCount = 0;
      this.#byTopic = new WeakMap();
    }
    for (const { subscriptions } of streaming)
      for (const topic of subscriptions.tiersBefore.keys()) this.#byTopic.delete(topic);
    this.#plansLeft = PLANS_PER_TICK;
  }

  /** The way to those who need a topic; undefined if no tree reaches any of them. */
  branches(topic: EntityTopic, tier: number): Branches | undefined {
    let known = this.#byTopic.get(topic);
    if (!known) {
      const route = this.#route(topic);
      if (route === 'must wait') return undefined;
      known = { route, byTier: [] };
      this.#byTopic.set(topic, known);
    }
    if (!known.route) return undefined;
    known.byTier[tier] ??= branchesOf(known.route.toTiers(0, tier), this.#options.root);
    return known.byTier[tier].recipients.size > 0 ? known.byTier[tier] : undefined;
  }

  #route(topic: EntityTopic): Route | 'must wait' | undefined {
    const groups = this.#groups;
    const tiers = new Map<string, number>();
    let name = '';
    for (const { feed } of this.#members) {
      const tier = feed.subscriptions.nearestTier(topic);
      if (tier < Infinity) tiers.set(feed.id, tier);
      name += Number(tier < Infinity);
    }
    if (tiers.size < 2) return undefined;
    if (!groups.groupNamed(name)) {
      if (this.#plansLeft-- <= 0) return 'must wait';
      groups.batch((batch) => {
        for (const id of tiers.keys()) batch.join(name, id);
      });
      this.#groupCount++;
    }
    return new Route(
      groups.groupNamed(name),
      this.#tierCount,
      (id) => tiers.get(id) as number,
      () => true,
    );
  }

  /** A link between two relays is used while both say that it is open. */
  #manage(): GroupManager {
    const { root } = this.#options;
    const peersOf = new Map(this.#members.map(({ feed, peers }) => [feed.id, new Set(peers)]));
    const network = Network.fromLinks([]);
    for (const id of [root, ...peersOf.keys()]) network.addNode(id);
    for (const [id, peers] of peersOf) {
      for (const other of [root, ...[...peers].filter((peer) => peersOf.get(peer)?.has(id))]) {
        const link = this.#latencyOf(id, other);
        if (link) network.setLink(id, other, link);
      }
    }
    return new GroupManager(network, this.#options);
  }

  #latencyOf(a: string, b: string): ReturnType<Network['link']> {
    const latencies = this.#latencies;
    return latencies.hasNode(a) && latencies.hasNode(b) ? latencies.link(a, b) : undefined;
  }
}

function branchesOf({ children, recipients }: Hops, root: string): Branches {
  const from = (id: string): Path => ({
    isForNode: recipients.has(id),
    next: (children.get(id) ?? []).toSorted().map((child) => [child, from(child)]),
  });
  const path = from(root);
  return { key: JSON.stringify(path), path, recipients };
}
