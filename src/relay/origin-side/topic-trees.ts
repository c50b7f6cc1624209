import { type Hops, Route } from '../../fanout/route.js';
import { GroupManager } from '../../groups/manager.js';
import type { GroupOptions } from '../../groups/options.js';
import { checkNetwork, Network } from '../../network/network.js';
import type { EntityTopic } from '../../replication/entity.js';
import type { Path } from '../../wire/messages.js';
import type { PeerLink } from '../../wire/status.js';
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
/** A round trip that was timed by ticks can be off by this much, so it only shows that a guess is far too low. */
const COARSE_MS = 250;
/** What a link counts for at least, so that no hop is free. */
const LEAST_DELAY_MS = 1;

interface Member {
  readonly feed: RelayFeed;
  readonly peers: readonly PeerLink[];
  readonly roundTripMs: number | undefined;
}

/**
 * Keeps a tree for each topic over the origin and the relays that need it, on the links that are open.
 * Topics that the same relays need share one group.
 */
export class TopicTrees {
  readonly #options: GroupOptions & { root: string };
  /** Prices, and the delays of links that have not been measured. */
  readonly #latencies: Network | undefined;
  readonly #tierCount: number;
  #members: readonly Member[] = [];
  #groups: GroupManager;
  #groupCount = 0;
  #plansLeft = 0;
  /** Without a route, fewer than two relays need the topic. */
  #byTopic = new WeakMap<EntityTopic, { route: Route | undefined; byTier: Branches[] }>();

  constructor(
    latencies: Network | undefined,
    tierCount: number,
    options: GroupOptions & { root: string },
  ) {
    if (latencies) checkNetwork('Origin', latencies);
    latencies?.indexOf(options.root, 'origin');
    // A packet carries its own path, so a changed tree costs no reconnect and need not resemble the last.
    this.#options = { ...options, strategy: 'rebuild', effort: EFFORT };
    this.#latencies = latencies;
    this.#tierCount = tierCount;
    this.#groups = this.#manage();
  }

  /** The delay from the origin, as measured or else as guessed; undefined if it is neither. */
  delayTo({ id, roundTrip }: RelayFeed): number | undefined {
    return roundTrip.ms ?? this.#latencyOf(this.#options.root, id)?.delay;
  }

  /** Takes in what has changed since the last tick. A topic then has one tree for the whole of this one. */
  update(feeds: readonly RelayFeed[]): void {
    const streaming = feeds.filter(
      ({ progress, broker, isDraining, peers }) =>
        progress.state === 'streaming' && !broker && !isDraining && peers.length > 0,
    );
    const isSame =
      streaming.length === this.#members.length &&
      this.#members.every(
        ({ feed, peers, roundTripMs }, i) =>
          feed === streaming[i] && peers === feed.peers && roundTripMs === feed.roundTrip.ms,
      );
    if (!isSame || this.#groupCount > MAX_GROUPS) {
      this.#members = streaming.map((feed) => ({
        feed,
        peers: feed.peers,
        roundTripMs: feed.roundTrip.ms,
      }));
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
    if (this.#members.length < 2) return undefined;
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

  /** A link between two relays is used while both have measured it and, if there is a network, that has it. */
  #manage(): GroupManager {
    const { root } = this.#options;
    const peersOf = new Map(
      this.#members.map(({ feed, peers }) => [
        feed.id,
        new Map(peers.map((peer) => [peer.relay, peer])),
      ]),
    );
    const network = Network.fromLinks([]);
    const setLink = (a: string, b: string, measuredMs: number | undefined): void => {
      const guess = this.#latencyOf(a, b);
      const delay =
        measuredMs === undefined
          ? (guess?.delay ?? LEAST_DELAY_MS)
          : Math.max(LEAST_DELAY_MS, measuredMs);
      if (guess || !this.#latencies) network.setLink(a, b, { delay, cost: guess?.cost ?? delay });
    };
    for (const id of [root, ...peersOf.keys()]) network.addNode(id);
    for (const { feed, peers, roundTripMs } of this.#members) {
      setLink(feed.id, root, roundTripMs);
      for (const there of peers) {
        const back = there.relay < feed.id ? peersOf.get(there.relay)?.get(feed.id) : undefined;
        if (!back) continue;
        const ms = Math.max(there.roundTripMs, back.roundTripMs);
        const guessMs = this.#latencyOf(feed.id, there.relay)?.delay ?? 0;
        const isNoise = (there.isCoarse || back.isCoarse) && ms <= 2 * guessMs + COARSE_MS;
        setLink(feed.id, there.relay, isNoise ? undefined : ms);
      }
    }
    return new GroupManager(network, this.#options);
  }

  #latencyOf(a: string, b: string): ReturnType<Network['link']> {
    const latencies = this.#latencies;
    return latencies?.hasNode(a) && latencies.hasNode(b) ? latencies.link(a, b) : undefined;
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
