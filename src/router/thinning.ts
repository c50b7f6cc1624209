import { ArborcastError, show } from '../errors.js';
import { type Publisher, ThinningScheduler } from '../filter/scheduler.js';
import { rangeOf, TIERS, type Tier, Tiers } from '../filter/tiers.js';
import { CHANCE, checkOptions, wholeBetween } from '../options.js';
import type { Host, Membership, Pacer, State } from './membership.js';
import { encode, FARTHEST, TIER } from './records.js';
import type { Edge } from './types.js';

export interface ThinningOptions {
  /** Rings of tiles round a member, each with the share of a key's states that it gets. Default: all, within `range`. */
  readonly tiers?: readonly Tier[] | undefined;
  /** The range of the `AoiManager`. Default: the last tier's, or 1. */
  readonly range?: number | undefined;
}

/** What a `RouterQuota` asks of the publishers. It is plain JSON. */
export interface ThinningRates {
  /** Rises with each `decide`. */
  readonly timeMs: number;
  /** From 0, for none, to 1, for one state a second. */
  readonly slowdown: number;
  /** For each group that is thinned: the share of its distant states to drop. */
  readonly ratios: readonly (readonly [group: string, ratio: number])[];
}

/** What one router has sent since its last report. It is plain JSON. */
export interface TrafficReport {
  /** All its bytes. */
  readonly bytes: number;
  /** By group, the bytes that its states would have taken without a quota: towards members in the tile itself, and towards others. */
  readonly demands: readonly (readonly [group: string, near: number, far: number])[];
  /** The bytes of the states that it did send. */
  readonly stateBytes: number;
}

interface PacedState extends Publisher {
  readonly membership: Membership;
  readonly key: string;
  payload: Uint8Array | undefined;
  /** The states that have been published since it was last sent, and when the last was. */
  unsent: number;
  publishedMs: number;
}

/** A key that has been silent for this long has no pace worth keeping. */
const IDLE_MS = 5000;
/** The most states that one which arrives is believed to stand for. */
const MAX_THINNED = 100;

/** Thins the states that one `Router` publishes, by tiers and by a quota's ratios, and counts what it sends. */
export class Thinning {
  readonly #tiers: Tiers;
  readonly #scheduler: ThinningScheduler<PacedState>;
  /** The states that are being paced, by group and by key. */
  readonly #states = new Map<Membership, Map<string, PacedState>>();
  /** For each hello of a neighbour, which its marks stand for: the tier that it has been told since. */
  readonly #told = new WeakMap<object, number>();
  #hasRouter = false;
  #ratios = new Map<string, number>();
  #ratesMs = -Infinity;
  readonly #rates = {
    slowdown: 0,
    timing: { time: 0, tickMs: 0 },
    ratioOf: ({ membership }: PacedState): number => this.#ratios.get(membership.group) ?? 0,
  };
  #sweptMs = 0;
  /** Undefined until the first report, so that a router that is never asked keeps none. */
  #demands: Map<string, [group: string, near: number, far: number]> | undefined;
  #bytes = 0;
  #stateBytes = 0;

  constructor(options: ThinningOptions = {}) {
    checkOptions('Thinning', options, { tiers: TIERS, range: wholeBetween(0, 50) });
    const tiers = new Tiers(options.tiers, options.range ?? rangeOf(options.tiers) ?? 1);
    if (tiers.isUnlimited)
      throw new ArborcastError(
        'INVALID_OPTION',
        'Thinning takes no tier of unlimited range. Publish to the group "*" less often instead.',
      );
    this.#tiers = tiers;
    this.#scheduler = new ThinningScheduler(tiers);
    this.#scheduler.follow(this.#rates);
  }

  /** @internal */
  takePacer(): Pacer {
    if (this.#hasRouter)
      throw new ArborcastError(
        'INVALID_OPTION',
        'A Thinning serves one router. Make one for each.',
      );
    this.#hasRouter = true;
    return {
      publish: (...call) => this.#publish(...call),
      tick: (nowMs) => this.#tick(nowMs),
      onLeave: (membership) => {
        for (const state of this.#states.get(membership)?.values() ?? []) this.#finish(state);
      },
      onEdges: (...call) => this.#tellTiers(...call),
      onState: (...call) => this.#meter(...call),
      onSent: (bytes) => {
        this.#bytes += bytes;
      },
    };
  }

  /** Takes what `RouterQuota.decide` gave, in any order. */
  apply(rates: ThinningRates): void {
    const isRates =
      CHANCE.accepts(rates?.slowdown) &&
      rates.ratios?.every?.((entry) => CHANCE.accepts(entry?.[1]));
    if (!isRates)
      throw new ArborcastError(
        'INVALID_OPTION',
        `Expected what a RouterQuota's decide gave, not ${show(rates)}.`,
      );
    if (rates.timeMs < this.#ratesMs) return;
    this.#ratesMs = rates.timeMs;
    this.#rates.slowdown = rates.slowdown;
    this.#ratios = new Map(rates.ratios);
  }

  /** What the router has sent since its last report. Pass it to `RouterQuota.add` if its bytes count against the quota. */
  report(): TrafficReport {
    const report = {
      bytes: this.#bytes,
      stateBytes: this.#stateBytes,
      demands: [...(this.#demands?.values() ?? [])],
    };
    this.#demands = new Map();
    this.#bytes = this.#stateBytes = 0;
    return report;
  }

  #publish(membership: Membership, key: string, payload: Uint8Array | undefined): void {
    const states = this.#states.get(membership) ?? new Map<string, PacedState>();
    const state = states.get(key) ?? {
      membership,
      key,
      payload,
      unsent: 0,
      publishedMs: 0,
      pace: this.#scheduler.createPace(),
      sentTier: -1,
      sentTierBefore: -1,
      isPending: false,
    };
    this.#states.set(membership, states.set(key, state));
    state.payload = payload;
    state.unsent++;
    state.publishedMs = this.#rates.timing.time;
    this.#scheduler.publish(state);
    // A key's first state and its removal are never held back.
    if (!payload || !membership.states.get(key)?.payload) this.#finish(state);
  }

  #finish(state: PacedState): void {
    if (state.sentTier === this.#tiers.last) return;
    state.sentTier = this.#tiers.last;
    this.#send(state);
  }

  #send(state: PacedState): void {
    const { membership, key, payload, sentTier, unsent } = state;
    membership.publishState(
      key,
      payload,
      sentTier === this.#tiers.last ? FARTHEST : sentTier,
      unsent,
    );
    state.unsent = 0;
  }

  #tick(nowMs: number): void {
    const { timing } = this.#rates;
    timing.tickMs = nowMs - timing.time;
    timing.time = nowMs;
    for (const state of this.#scheduler.run(nowMs)) this.#send(state);
    if (nowMs - this.#sweptMs < IDLE_MS) return;
    this.#sweptMs = nowMs;
    for (const [membership, states] of this.#states) {
      for (const [key, { isPending, publishedMs }] of states)
        if (!isPending && nowMs - publishedMs > IDLE_MS) states.delete(key);
      if (states.size === 0) this.#states.delete(membership);
    }
  }

  /** Tells each neighbour the nearest tier of the members that it reaches through this node, if that has changed. */
  #tellTiers(membership: Membership, host: Host): void {
    const { route, group } = membership;
    const edges = liveEdgesOf(membership);
    let nearest = route?.isMember
      ? Math.min(this.#tiers.last, this.#tiers.at(route.distance))
      : FARTHEST;
    let second = nearest;
    for (const { tier = 0 } of edges) {
      second = Math.min(second, Math.max(nearest, tier));
      nearest = Math.min(nearest, tier);
    }
    for (const { peer, marks, tier: behind } of edges) {
      const tier = behind === nearest ? second : nearest;
      if (tier !== (this.#told.get(marks as object) ?? 0))
        host.send(peer, encode(TIER, tier, [group]));
      this.#told.set(marks as object, tier);
    }
  }

  /** A key's version rises with each state that is published, so it tells how many were thinned on the way here. */
  #meter(
    membership: Membership,
    state: State,
    known: State | undefined,
    bytes: number,
    from?: Edge,
  ): void {
    if (!this.#demands) return;
    const { group } = membership;
    const { shares, last } = this.#tiers;
    const published =
      known?.stream === state.stream ? Math.min(MAX_THINNED, state.version - known.version) : 1;
    const demand = this.#demands.get(group) ?? [group, 0, 0];
    this.#demands.set(group, demand);
    for (const { tier = 0 } of liveEdgesOf(membership).filter((edge) => edge !== from)) {
      demand[tier === 0 ? 1 : 2] += published * bytes * shares[Math.min(last, tier)];
      if (tier <= state.tier) this.#stateBytes += bytes;
    }
  }
}

function liveEdgesOf({ edges }: Membership): Edge[] {
  return [...edges.values()].filter(({ marks, droppedAt }) => marks && droppedAt === Infinity);
}
