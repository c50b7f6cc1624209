import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Entity } from '../../replication/entity.js';
import type { Replicator } from '../../replication/replicator.js';
import { addTraffic, noTraffic } from '../../replication/traffic.js';
import type { RecordWriter } from '../../wire/records.js';
import type { Status, Traffic } from '../../wire/status.js';
import type { Clock } from '../transport.js';
import { BrokerSubscriptions } from './broker-subscriptions.js';
import { Grants } from './grants.js';
import { type Delivery, RelayProgress } from './relay-progress.js';
import type { RemoteViewers } from './remote-viewers.js';

const NOTHING_HEARD = { heardTick: 0, completedTick: 0, subscribedTick: 0 };

/** All that the origin keeps for one relay. */
export class RelayFeed {
  readonly id: string;
  readonly progress: RelayProgress;
  readonly grants: Grants;
  /** Of the viewers that it serves. */
  readonly subscriptions: Subscriptions<Entity>;
  /** Set while it is fed through a broker. */
  broker: BrokerSubscriptions | undefined;
  /** The relays that it says it is linked to. It is another array whenever they are others. */
  peers: readonly string[] = [];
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
  readonly #replicator: Replicator;
  readonly #records: RecordWriter;
  /** The totals in its last status. */
  #reported: Readonly<Traffic> | undefined;

  constructor(
    id: string,
    timeoutMs: number,
    viewers: RemoteViewers,
    replicator: Replicator,
    records: RecordWriter,
  ) {
    this.id = id;
    this.progress = new RelayProgress(timeoutMs);
    this.grants = new Grants(id, viewers, replicator, records);
    this.subscriptions = this.grants.subscriptions;
    this.#replicator = replicator;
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
    // On a broker a new link means another process, with totals of its own.
    if (isBrokered) this.#reported = undefined;
  }

  /** Returns what the relay has sent since its last status. */
  onStatus(status: Status): Traffic {
    const isOurs =
      status.epoch === this.#replicator.epoch && status.heardTick <= this.progress.sentTick;
    const ticks = isOurs ? status : NOTHING_HEARD;
    this.progress.onStatus(ticks);
    this.isMute = false;
    if (this.broker) this.broker.confirmedTick = ticks.subscribedTick;
    if (status.peers && JSON.stringify(status.peers) !== JSON.stringify(this.peers))
      this.peers = status.peers;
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

  /** Decides what it gets in this tick, and writes its own records. `stepMs` counts if its link has no clock. */
  beginTick(tick: number, stepMs: number): void {
    const clockMs = this.clock?.() ?? this.#lastClockMs + stepMs;
    this.delivery = this.progress.onTick(tick, Math.max(0, clockMs - this.#lastClockMs));
    this.#lastClockMs = clockMs;
    if (this.delivery === 'nothing') return;
    const isKeyframe = this.delivery === 'keyframe';
    if (isKeyframe) this.#records.settings(JSON.stringify(this.#replicator.settings.options));
    this.grants.write(tick, this.progress.completedTick, isKeyframe);
    this.broker?.write(this.#records, tick, isKeyframe);
    this.chunks = this.#records.take();
  }

  endTick(): void {
    this.subscriptions.tiersBefore.clear();
    this.chunks = [];
  }
}
