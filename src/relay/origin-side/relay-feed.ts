import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Pipeline } from '../../replication/pipeline.js';
import type { Replicator } from '../../replication/replicator.js';
import type { Entity } from '../../replication/store/entity.js';
import { addTraffic, noTraffic } from '../../replication/traffic.js';
import { MAX_ADDRESS_BYTES } from '../../wire/limits.js';
import type { RelayAddress } from '../../wire/record-types.js';
import type { RecordWriter } from '../../wire/records.js';
import type { PeerLink, Status, Traffic } from '../../wire/status.js';
import { PROBE_MS, RoundTrip } from '../round-trip.js';
import type { Clock } from '../transport.js';
import { BrokerSubscriptions } from './broker-subscriptions.js';
import { Grants } from './grants.js';
import { type Delivery, RelayProgress } from './relay-progress.js';
import type { RemoteViewer, RemoteViewers } from './remote-viewers.js';

const NOTHING_HEARD = { heardTick: 0, completedTick: 0, subscribedTick: 0 };

/** How far a relay may fall behind before it is down, and how long it may then be down before its viewers get other homes. */
export interface RelayTimeouts {
  readonly timeoutMs: number;
  readonly graceMs: number;
}

/** What holds for all relays in one tick. */
export interface FeedTick {
  readonly tick: number;
  /** The game's time since the last tick, which counts for a link without a clock. */
  readonly stepMs: number;
  readonly takesInput: boolean;
  /** The addresses of the relays with a link. It is another array whenever they differ. */
  readonly addresses: readonly RelayAddress[];
}

/** All that the origin keeps for one relay. */
export class RelayFeed {
  readonly id: string;
  readonly progress: RelayProgress;
  readonly grants: Grants;
  /** The subscriptions of the viewers that the relay serves. */
  readonly subscriptions: Subscriptions<Entity>;
  /** Set while it is fed through a broker. */
  broker: BrokerSubscriptions | undefined;
  /** Where it can be reached; empty if it has not said. */
  address = '';
  /** Its measured links to other relays. It is another array whenever they differ. */
  peers: readonly PeerLink[] = [];
  /** What the origin has sent for it since its link opened, and what it has forwarded to each of its peers. */
  fedBytes = 0;
  readonly forwardedBytes = new Map<string, number>();
  /** The round trip of the relay's link to the origin. Only a link with a clock is measured. */
  roundTrip = new RoundTrip();
  /** Whether the game or the relay itself has asked for it to be drained. That ends when the relay restarts. */
  isDraining = false;
  /** Whether this tick was too large for its broker. */
  isOverloaded = false;
  #startId = 0;
  /** The tick by which the round trip is being measured, or was last. */
  #probe = { tick: 0, sentMs: -Infinity, isAwaited: false };
  /** The addresses of the relays, as it was last told them. */
  #toldPeers: readonly RelayAddress[] | undefined;
  /** What it has sent, as far as it has told. */
  readonly sent = noTraffic();
  /** Whether its link has brought nothing yet, and that has not been reported. */
  isMute = false;
  /** The count of removed viewers as it was last sent with a tick, and at all. */
  removalsInTick = 0;
  removalsAnnounced = 0;
  /** What it gets in this tick, and the records that are for it alone. */
  delivery: Delivery = 'nothing';
  chunks: Uint8Array[] = [];
  clock: Clock | undefined;
  #lastClockMs = 0;
  readonly #maxUnfedMs: number;
  readonly #replicator: Replicator;
  readonly #records: RecordWriter;
  /** The totals in its last status. */
  #reported: Readonly<Traffic> | undefined;

  constructor(
    id: string,
    { timeoutMs, graceMs }: RelayTimeouts,
    viewers: RemoteViewers,
    pipeline: Pipeline,
    records: RecordWriter,
  ) {
    this.id = id;
    this.progress = new RelayProgress(timeoutMs);
    this.#maxUnfedMs = Math.min(Number.MAX_VALUE, timeoutMs + graceMs);
    this.grants = new Grants(id, viewers, pipeline, records);
    this.subscriptions = this.grants.subscriptions;
    this.#replicator = pipeline.replicator;
    this.#records = records;
  }

  onLinkOpened(isBrokered: boolean, clock: Clock | undefined): void {
    this.progress.onLinkOpened(isBrokered);
    this.broker = isBrokered
      ? new BrokerSubscriptions(this.subscriptions, this.#replicator.settings.tiers)
      : undefined;
    this.clock = clock;
    this.#lastClockMs = clock?.() ?? 0;
    this.isMute = true;
    this.fedBytes = 0;
    this.roundTrip = new RoundTrip();
    this.#probe = { tick: 0, sentMs: -Infinity, isAwaited: false };
    // On a broker a new link means another process, with totals of its own.
    if (isBrokered) this.#reported = undefined;
  }

  serves(viewer: RemoteViewer): boolean {
    return this.progress.isFed && this.grants.serves(viewer);
  }

  /** Returns what the relay has sent since its last status. What the game must be told goes into `notices`. */
  onStatus(status: Status, notices: (() => void)[]): Traffic {
    const isOurs =
      status.epoch === this.#replicator.epoch && status.heardTick <= this.progress.sentTick;
    const ticks = isOurs ? status : NOTHING_HEARD;
    this.progress.onStatus(ticks);
    this.isMute = false;
    if (this.broker) this.broker.confirmedTick = ticks.subscribedTick;
    const { links, startId } = status;
    if (links) this.address = links.address.length <= MAX_ADDRESS_BYTES ? links.address : '';
    if (links && !isSamePeers(links.peers, this.peers)) this.#setPeers(links.peers);
    for (const { relay, bytes } of status.forwarded)
      if (this.peers.some((peer) => peer.relay === relay)) this.forwardedBytes.set(relay, bytes);
    this.isDraining =
      status.isDraining || (this.isDraining && (startId === this.#startId || this.#startId === 0));
    this.#startId = startId;
    if (this.clock && this.#probe.isAwaited && ticks.heardTick >= this.#probe.tick) {
      this.#probe.isAwaited = false;
      this.roundTrip.add(Math.max(0, this.clock() - this.#probe.sentMs));
    }
    if (isOurs)
      for (const notice of this.grants.clients.onStatus(status, this.roundTrip.ms ?? 0))
        notices.push(notice);
    if (isOurs) for (const release of status.releases) this.grants.onRelease(release);
    // A relay that follows another origin ends its connections when it hears from this one.
    if (isOurs || status.epoch === 0)
      for (const request of status.requests) this.grants.onRequest(request);

    const before = this.#reported ?? status.sent;
    const added = noTraffic();
    if (isOurs && status.sent.bytes > before.bytes)
      addTraffic(addTraffic(added, status.sent), before, -1);
    this.#reported = status.sent;
    addTraffic(this.sent, added);
    return added;
  }

  /** Decides what it gets in this tick, and writes its own records. */
  beginTick({ tick, stepMs, takesInput, addresses }: FeedTick): void {
    this.isOverloaded = false;
    const clockMs = this.clock?.() ?? this.#lastClockMs + stepMs;
    this.delivery = this.progress.onTick(tick, Math.max(0, clockMs - this.#lastClockMs));
    this.#lastClockMs = clockMs;
    if (this.delivery === 'nothing') return;
    const isKeyframe = this.delivery === 'keyframe';
    if (isKeyframe)
      this.#records.settings(JSON.stringify(this.#replicator.settings.options), this.#maxUnfedMs);
    this.grants.write(tick, this.progress.completedTick, isKeyframe);
    this.grants.clients.write(this.#records, takesInput, isKeyframe);
    this.broker?.write(this.#records, tick, isKeyframe);
    if (!this.broker && (isKeyframe ? addresses.length > 0 : addresses !== this.#toldPeers))
      this.#records.peers(addresses);
    this.#toldPeers = addresses;
    // A keyframe takes longer than the link does.
    if (isKeyframe) this.#probe.isAwaited = false;
    else if (!this.#probe.isAwaited && clockMs - this.#probe.sentMs >= PROBE_MS)
      this.#probe = { tick, sentMs: clockMs, isAwaited: true };
    this.chunks = this.#records.take();
  }

  endTick(): void {
    this.subscriptions.tiersBefore.clear();
    this.chunks = [];
  }

  #setPeers(peers: readonly PeerLink[]): void {
    this.peers = peers;
    for (const id of this.forwardedBytes.keys())
      if (!peers.some(({ relay }) => relay === id)) this.forwardedBytes.delete(id);
  }
}

function isSamePeers(a: readonly PeerLink[], b: readonly PeerLink[]): boolean {
  return (
    a.length === b.length &&
    a.every(
      ({ relay, roundTripMs, isCoarse }, i) =>
        relay === b[i].relay && roundTripMs === b[i].roundTripMs && isCoarse === b[i].isCoarse,
    )
  );
}
