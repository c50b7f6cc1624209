import { type Hops, Route } from '../../fanout/route.js';
import type { GroupOptions } from '../../groups/manager.js';
import { GroupManager } from '../../groups/manager.js';
import { checkNetwork, Network } from '../../network/model/network.js';
import type { EntityTopic } from '../../replication/store/entity.js';
import type { Path } from '../../wire/messages.js';
import type { PeerLink } from '../../wire/status.js';
import type { RelayFeed } from './relay-feed.js';

/** A topic's tree, pruned for one tier. Topics with equal paths have the same object, and travel as one packet. */
export interface Branches {
  readonly path: Path;
  readonly recipients: readonly RelayFeed[];
}

/** How a topic's records for one tier reach the members that need them. */
export interface Routing {
  readonly branches: Branches | undefined;
  /** The relays that no tree reaches. */
  readonly direct: readonly RelayFeed[];
}

/**
 * Planning holds up the tick, so it is rationed: by the pairs of relays in each tree, of which a small one counts as
 * having `least`. A topic that has to wait is sent straight from the origin.
 */
const PLANNED_PAIRS = { perTick: 800, least: 100 } as const;
/** Taking in new links and round trips goes through all links, so it waits one tick for each this many. */
const LINKS_PER_TICK = 100;
const EFFORT = 0.1;
/** Past this many routings, all are planned anew, which bounds their memory. */
const MAX_ROUTINGS = 1 << 16;
/** A round trip that was timed by ticks can be off by this much, so it only shows that a guess is far too low. */
const COARSE_MS = 250;
/** What a link counts for at least, so that no hop is free. */
const LEAST_DELAY_MS = 1;

interface KnownRouting {
  readonly topic: EntityTopic;
  readonly routing: Routing;
  /** Whether it only stands in until a tree can be planned. */
  readonly isWaiting: boolean;
}

interface Member {
  readonly feed: RelayFeed;
  readonly peers: readonly PeerLink[];
  readonly roundTripMs: number | undefined;
  /** The latest of its lists of peers that is known to have all those in `peers`. */
  checkedPeers: readonly PeerLink[];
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
  #feeds: ReadonlySet<RelayFeed> = new Set();
  #groups: GroupManager;
  /** How many pairs may still be planned for in this tick. It is negative after a large tree. */
  #allowance = 0;
  #ticksToWait = 0;
  /** The routings by slot and tier. A slot may have passed to another topic. */
  #bySlot: (KnownRouting | undefined)[] = [];
  /** The routings by what each member needs of a topic. */
  readonly #byNeeds = new Map<string, Routing>();
  readonly #byPath = new Map<string, Branches>();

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
    this.#ticksToWait--;
    const isDue = !isSame && (this.#ticksToWait <= 0 || this.#hasLostLink(streaming));
    if (isDue || this.#byNeeds.size > MAX_ROUTINGS) {
      this.#ticksToWait = streaming.length ** 2 / LINKS_PER_TICK;
      this.#feeds = new Set(streaming);
      this.#members = streaming.map((feed) => ({
        feed,
        peers: feed.peers,
        roundTripMs: feed.roundTrip.ms,
        checkedPeers: feed.peers,
      }));
      this.#groups = this.#manage();
      this.#bySlot = [];
      this.#byNeeds.clear();
      this.#byPath.clear();
    }
    for (const { subscriptions } of streaming)
      for (const { slot } of subscriptions.tiersBefore.keys())
        this.#bySlot.fill(undefined, slot, slot + this.#tierCount);
    this.#allowance = Math.min(0, this.#allowance) + PLANNED_PAIRS.perTick;
  }

  /** Whether `routingOf` covers a relay. */
  has(feed: RelayFeed): boolean {
    return this.#feeds.has(feed);
  }

  routingOf(topic: EntityTopic, tier: number): Routing {
    const index = topic.slot + tier;
    const known = this.#bySlot[index];
    if (known?.topic === topic && !(known.isWaiting && this.#allowance > 0)) return known.routing;
    const tiers = this.#members.map(({ feed }) => feed.subscriptions.nearestTier(topic));
    const key = String.fromCharCode(...tiers.map((nearest) => needOf(nearest, tier)));
    const needs = tiers.filter((nearest) => nearest < Infinity).length;
    const routing =
      this.#byNeeds.get(key) ??
      (needs < 2 ? this.#withoutTree(tiers, tier) : this.#plan(tiers, tier));
    if (routing) this.#byNeeds.set(key, routing);
    while (this.#bySlot.length < index) this.#bySlot.push(undefined);
    const entry = {
      topic,
      routing: routing ?? this.#withoutTree(tiers, tier),
      isWaiting: !routing,
    };
    this.#bySlot[index] = entry;
    return entry.routing;
  }

  /** Whether a member, or a link between two, can no longer be used. */
  #hasLostLink(streaming: readonly RelayFeed[]): boolean {
    const present = new Set(streaming);
    return this.#members.some((member) => {
      const { feed, peers, checkedPeers } = member;
      if (!present.has(feed)) return true;
      if (feed.peers === checkedPeers) return false;
      member.checkedPeers = feed.peers;
      const linked = new Set(feed.peers.map(({ relay }) => relay));
      return peers.some(({ relay }) => !linked.has(relay));
    });
  }

  /** `tiers` has the nearest in which each member needs the topic. */
  #withoutTree(tiers: readonly number[], tier: number): Routing {
    const direct = this.#members.filter((_, i) => tiers[i] <= tier).map(({ feed }) => feed);
    return { branches: undefined, direct };
  }

  /** Plans a routing; undefined if that must wait for a later tick. */
  #plan(tiers: readonly number[], tier: number): Routing | undefined {
    const groups = this.#groups;
    const name = tiers.map((nearest) => Number(nearest < Infinity)).join('');
    const isNew = !groups.forest.groups.has(name);
    if (isNew && this.#allowance <= 0) return undefined;
    const tierOf = new Map<string, number>();
    for (const [i, { feed }] of this.#members.entries())
      if (tiers[i] < Infinity) tierOf.set(feed.id, tiers[i]);
    if (isNew) {
      this.#allowance -= Math.max(PLANNED_PAIRS.least, tierOf.size ** 2);
      groups.batch(() => {
        for (const id of tierOf.keys()) groups.join(name, id);
      });
    }
    const route = new Route(
      groups.forest,
      name,
      this.#tierCount,
      (id) => tierOf.get(id) as number,
      () => true,
    );
    const hops = route.toTiers(0, tier);
    const { next } = pathOf(hops, this.#options.root);
    // A relay that the origin feeds and that feeds no other needs no path, and so no packet of its own.
    const path = { isForNode: false, next: next.filter(([, rest]) => rest.next.length > 0) };
    const leaves = new Set(next.flatMap(([id, rest]) => (rest.next.length > 0 ? [] : id)));
    const isOnPath = ({ id }: RelayFeed): boolean => hops.recipients.has(id) && !leaves.has(id);
    const needers = this.#withoutTree(tiers, tier).direct;
    const recipients = needers.filter(isOnPath);
    const direct = needers.filter((feed) => !isOnPath(feed));
    if (recipients.length === 0) return { branches: undefined, direct };
    const key = JSON.stringify(path);
    if (!this.#byPath.has(key)) this.#byPath.set(key, { path, recipients });
    return { branches: this.#byPath.get(key), direct };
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
      for (const [from, to] of [
        [a, b],
        [b, a],
      ]) {
        const guess = this.#latencyOf(from, to);
        const delay =
          measuredMs === undefined
            ? (guess?.delay ?? LEAST_DELAY_MS)
            : Math.max(LEAST_DELAY_MS, measuredMs);
        if (guess || !this.#latencies)
          network.setLink(from, to, { delay, cost: guess?.cost ?? delay, directed: true });
      }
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

/** 2 for a relay that needs a tier's records, 1 for one that needs only other tiers and so may forward them, and else 0. */
function needOf(nearest: number, tier: number): number {
  return Number(nearest < Infinity) + Number(nearest <= tier);
}

function pathOf(hops: Hops, id: string): Path {
  return {
    isForNode: hops.recipients.has(id),
    next: (hops.children.get(id) ?? []).toSorted().map((child) => [child, pathOf(hops, child)]),
  };
}
