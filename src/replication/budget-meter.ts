import type { DynFilter } from '../filter/dynfilter.js';
import type { Costs } from '../filter/scheduler.js';
import type { Mask } from '../interest/audience.js';
import type { Traffic } from '../wire/status.js';
import type { Replicator } from './replicator.js';
import type { Entity, EntityTopic } from './store/entity.js';
import type { PostedEvent, TickChanges } from './store/entity-store.js';

/** How much of a moving average is left after a tick. */
const MEMORY = 0.9;
/** The filter's tile for the bytes that belong to no topic. */
const FRAMES = 'frames';
/** About what an update takes beside the bytes that have changed. */
const RECORD_BYTES = 4;

/**
 * Tells the quota's filter what a tick will cost before its frames exist. Updates and events are counted from the
 * subscriptions. The error in that, the headers and the entries into view are estimated from the ticks before.
 */
export class BudgetMeter implements Costs<Entity> {
  readonly filter: DynFilter;
  readonly #replicator: Replicator;
  /** Moving sums of the bytes of updates as counted and as sent. Their ratio corrects the count. */
  #countedBytes = 1;
  #sentBytes = 1;
  /** A moving average of a tick's bytes that are neither updates nor events. */
  #otherBytes = 0;
  #eventBytes = 0;
  /** By bit: the share of the viewers whose mask has it. It is worked out in the ticks that need it. */
  #bitShares: Float64Array | undefined;

  constructor(filter: DynFilter, replicator: Replicator) {
    this.filter = filter;
    this.#replicator = replicator;
  }

  /** Offers all that is no state. */
  beginTick(events: readonly PostedEvent[]): void {
    this.#bitShares = undefined;
    let bytes = 0;
    for (const { event, topics } of events)
      bytes += (2 + event.bytes.length) * this.#viewersOf(topics, event.audiences[0].mask, 0);
    this.#eventBytes = (bytes * this.#sentBytes) / this.#countedBytes;
    this.filter.offer(FRAMES, Math.max(0, this.#otherBytes + this.#eventBytes), 0, 0);
  }

  tileOf({ topics }: Entity): number {
    return topics[0]?.slot ?? -1;
  }

  subscribersOf({ topics }: Entity): number {
    return topics.length > 0 ? this.#replicator.subscriptions.viewersOf(topics[0]) : 0;
  }

  bytesOf(entity: Entity, nearest: number, farthest: number): number {
    return (this.#count(entity, nearest, farthest) * this.#sentBytes) / this.#countedBytes;
  }

  /** Spends what was sent, and learns from it. */
  charge({ updates, transitions }: TickChanges, { bytes, updateBytes }: Traffic): void {
    let counted = 0;
    for (const entities of [updates, transitions]) {
      for (const entity of entities) {
        if (entity.topicsBefore.length > 0)
          counted += this.#count(entity, entity.sentTierBefore + 1, entity.sentTier);
      }
    }
    this.#countedBytes = MEMORY * this.#countedBytes + counted + 1;
    this.#sentBytes = MEMORY * this.#sentBytes + updateBytes + 1;
    this.#otherBytes =
      MEMORY * this.#otherBytes + (1 - MEMORY) * (bytes - updateBytes - this.#eventBytes);
    this.filter.spend(bytes);
  }

  #count(entity: Entity, nearest: number, farthest: number): number {
    return (
      (RECORD_BYTES + entity.changedBytes) *
      this.#viewersOf(entity.topics, entity.audience.mask, nearest, farthest)
    );
  }

  #viewersOf(
    topics: readonly EntityTopic[],
    mask: Mask,
    nearest: number,
    farthest?: number,
  ): number {
    let viewers = 0;
    for (const topic of topics) {
      const share = topic.kind === 'viewer' ? 1 : this.#shareAdmitted(mask);
      viewers += share * this.#replicator.subscriptions.viewersOf(topic, nearest, farthest);
    }
    return viewers;
  }

  /** The share of all viewers that a mask admits: exact for one bit, and for more as if they were independent. */
  #shareAdmitted(mask: Mask): number {
    if (mask === null) return 1;
    this.#bitShares ??= this.#countBits();
    let excluded = 1;
    for (let bits = mask; bits !== 0; bits &= bits - 1)
      excluded *= 1 - this.#bitShares[Math.clz32(bits & -bits)];
    return Math.max(0, 1 - excluded);
  }

  #countBits(): Float64Array {
    const { sessions } = this.#replicator;
    const shares = new Float64Array(32);
    for (const { interest } of sessions.values()) {
      for (let bits = interest?.mask ?? 0; bits !== 0; bits &= bits - 1)
        shares[Math.clz32(bits & -bits)] += 1 / sessions.size;
    }
    return shares;
  }
}
