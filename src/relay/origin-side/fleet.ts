import type { Pipeline } from '../../replication/pipeline.js';
import type { Replicator } from '../../replication/replicator.js';
import type { TickChanges } from '../../replication/store/entity-store.js';
import { addTraffic, noTraffic } from '../../replication/traffic.js';
import { MAX_BROKERED_TICK_BYTES } from '../../wire/limits.js';
import { MessageWriter } from '../../wire/messages.js';
import type { RelayAddress } from '../../wire/record-types.js';
import { RecordWriter } from '../../wire/records.js';
import type { Status, Traffic } from '../../wire/status.js';
import type { Clock } from '../transport.js';
import { dispatch, type Outgoing } from './dispatch.js';
import { PathsInFlight } from './paths-in-flight.js';
import { RelayFeed, type RelayTimeouts } from './relay-feed.js';
import type { RemoteViewer, RemoteViewers } from './remote-viewers.js';
import { SilenceTimer } from './silence-timer.js';
import { encodeTopics, type TopicRecords } from './topic-records.js';
import type { TopicTrees } from './topic-trees.js';

/** A relay that has been offline for this long is forgotten, since its name may never come back. */
const FORGET_MS = 600_000;

/** The relays of an origin, and the messages that each tick makes for them. */
export class Fleet {
  readonly feeds = new Map<string, RelayFeed>();
  /** What the origin has sent to them, overhead included. */
  sentBytes = 0;
  readonly #pipeline: Pipeline;
  #addresses: readonly RelayAddress[] = [];
  readonly #replicator: Replicator;
  readonly #viewers: RemoteViewers;
  readonly #trees: TopicTrees;
  readonly #timeouts: RelayTimeouts;
  readonly #records: RecordWriter;
  readonly #paths = new PathsInFlight();
  readonly #timer = new SilenceTimer();
  /** What the origin and the relays have sent since the last tick was charged. */
  #uncharged = noTraffic();

  constructor(
    pipeline: Pipeline,
    viewers: RemoteViewers,
    trees: TopicTrees,
    timeouts: RelayTimeouts,
  ) {
    const { replicator } = pipeline;
    this.#pipeline = pipeline;
    this.#replicator = replicator;
    this.#viewers = viewers;
    this.#trees = trees;
    this.#timeouts = timeouts;
    this.#records = new RecordWriter(replicator.settings.tiers.last);
  }

  onLinkOpened(id: string, isBrokered: boolean, clock: Clock | undefined): void {
    const feed =
      this.feeds.get(id) ??
      new RelayFeed(id, this.#timeouts, this.#viewers, this.#pipeline, this.#records);
    // A link that replaces another has lost what was on its way, as if that had closed first.
    if (feed.progress.state !== 'offline') this.#onLinksLost((from) => from === id);
    this.feeds.set(id, feed);
    feed.onLinkOpened(isBrokered, clock);
  }

  onLinkClosed(id: string): void {
    this.feeds.get(id)?.progress.onLinkClosed();
    this.#onLinksLost((from) => from === id);
  }

  /** Returns the calls that tell the game of the input in it. */
  onStatus(id: string, status: Status, size: number): (() => void)[] {
    const notices: (() => void)[] = [];
    const feed = this.feeds.get(id) as RelayFeed;
    const peersBefore = feed.peers;
    addTraffic(this.#uncharged, feed.onStatus(status, notices));
    if (feed.peers !== peersBefore) {
      const gone = new Set(peersBefore.map(({ relay }) => relay));
      for (const { relay } of feed.peers) gone.delete(relay);
      if (gone.size > 0)
        this.#onLinksLost(
          (from, to) => (from === id && gone.has(to)) || (to === id && gone.has(from)),
        );
    }
    this.#uncharged.bytes += size + this.#replicator.settings.overhead;
    this.#timer.onStatus();
    return notices;
  }

  /**
   * If a viewer has the id of a removed one and its relay has not been told of that removal: the message that
   * tells it. It cannot wait for the next tick, or the viewer's own client might be refused.
   */
  removalNotice({ home, minRemovals }: RemoteViewer): Uint8Array | undefined {
    const feed = this.feeds.get(home as string);
    if (!feed?.progress.isFed || feed.removalsAnnounced >= minRemovals) return undefined;
    const { removals } = this.#viewers;
    feed.removalsAnnounced = removals;
    const [message] = new MessageWriter({ epoch: this.#replicator.epoch, tick: 0 })
      .removals(removals)
      .finish();
    this.#count(message, [feed]);
    return message;
  }

  /** The tick's messages, and what is to be charged for it. */
  encode(changes: TickChanges): Outgoing & { readonly traffic: Traffic } {
    const { tick, timeMs, elapsedMs } = changes;
    const all = [...this.feeds.values()];
    const stepMs = this.#timer.step(elapsedMs, all.filter(({ progress }) => progress.isFed).length);
    this.#records.clear();
    const takesInput = this.#pipeline.viewers.input.listener.limits() !== undefined;
    const addresses = this.#addressesOf(all);
    for (const feed of all) feed.beginTick({ tick, stepMs, takesInput, addresses });
    const fed = all.filter(({ delivery }) => delivery !== 'nothing');
    this.#trees.update(fed);
    const topics = encodeTopics(changes, this.#replicator, this.#records, (topic, tier) =>
      fed.some(({ subscriptions }) => subscriptions.nearestTier(topic) <= tier),
    );
    const header = {
      epoch: this.#replicator.epoch,
      tick,
      timeMs,
      removals: this.#viewers.removals,
    };
    const { paths, ...outgoing } = dispatch(
      header,
      topics,
      fed.filter((feed) => this.#admit(feed, topics)),
      this.#trees,
    );
    const streaming = fed.filter(({ progress }) => progress.state === 'streaming');
    this.#paths.add(
      tick,
      paths,
      Math.min(...streaming.map(({ progress }) => progress.completedTick)),
    );
    for (const [, message, subscribers] of outgoing.published) this.#count(message, subscribers);
    for (const [relay, message] of outgoing.direct)
      this.#count(message, [this.feeds.get(relay) as RelayFeed]);
    for (const feed of all) this.#endTick(feed);
    const traffic = this.#uncharged;
    this.#uncharged = noTraffic();
    return { ...outgoing, traffic };
  }

  /** Relays that still wait for a packet which was to cross such a link get a keyframe, and need not time out first. */
  #onLinksLost(isLost: (from: string, to: string) => boolean): void {
    for (const [relay, tick] of this.#paths.lastTicksOver(isLost))
      this.feeds.get(relay)?.progress.onForwarderLost(tick);
  }

  #addressesOf(feeds: readonly RelayFeed[]): readonly RelayAddress[] {
    const known = this.#addresses;
    const linked = feeds.filter(
      ({ progress, broker, address }) => progress.state !== 'offline' && !broker && address,
    );
    if (
      linked.length !== known.length ||
      linked.some(({ id, address }, i) => id !== known[i].id || address !== known[i].address)
    )
      this.#addresses = linked.map(({ id, address }) => ({ id, address }));
    return this.#addresses;
  }

  /** A broker would drop a tick that is too large, and then each keyframe after it. */
  #admit(feed: RelayFeed, topics: readonly TopicRecords[]): boolean {
    if (!feed.broker || this.#records.length <= MAX_BROKERED_TICK_BYTES) return true;
    const needed = topics.filter(
      ({ topic, tier }) => feed.subscriptions.nearestTier(topic) <= tier,
    );
    const chunks = needed.flatMap((records) => records.chunks).concat(feed.chunks);
    feed.isOverloaded =
      chunks.reduce((sum, { length }) => sum + length, 0) > MAX_BROKERED_TICK_BYTES;
    if (feed.isOverloaded) feed.progress.onTickDropped();
    return !feed.isOverloaded;
  }

  #count({ length }: Uint8Array, recipients: readonly RelayFeed[]): void {
    const bytes = length + this.#replicator.settings.overhead;
    for (const feed of recipients) feed.fedBytes += bytes;
    this.sentBytes += bytes;
    this.#uncharged.bytes += bytes;
  }

  #endTick(feed: RelayFeed): void {
    feed.endTick();
    const { state, msInState } = feed.progress;
    if (state !== 'offline' || msInState <= FORGET_MS || this.#viewers.at(feed.id).size > 0) return;
    feed.grants.clear();
    this.feeds.delete(feed.id);
  }
}
