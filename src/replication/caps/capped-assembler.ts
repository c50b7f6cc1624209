import type { Relevance, Sight } from '../../interest/relevance.js';
import {
  type EventHistory,
  type Moment,
  writeEnd,
  writeEnter,
  writeEvent,
  writeHeader,
  writeLeave,
  writeSnapshotComplete,
  writeSnapshotHeader,
  writeUpdate,
} from '../../wire/frames.js';
import type { GameEvent } from '../../wire/record-types.js';
import { Writer } from '../../wire/writer.js';
import { queuedSize } from '../clients/event-backlog.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import type { UpdateCache } from '../frames/update-cache.js';
import { type AssembledFrame, NO_FRAME } from '../frames/viewer-groups.js';
import type { Settings } from '../settings.js';
import type { Entity } from '../store/entity.js';
import type { QueuedLeave } from './leave-queue.js';
import type { RateLimiter } from './rate-limiter.js';
import { SendOrder } from './send-order.js';
import { NOT_HELD, type SendQueue } from './send-queue.js';
import { sortByUrgency } from './urgency.js';

/** One frame to be made. It follows the frame at `last`, or is a partial snapshot with a `history`. */
export interface CappedFrame {
  readonly session: ViewerSession;
  readonly queue: SendQueue;
  readonly limiter: RateLimiter;
  readonly now: Moment;
  readonly last: Moment;
  readonly history: EventHistory | undefined;
  /** The events that the connection has not been sent, as far as their share allows. */
  readonly events: readonly GameEvent[];
}

/** The record that completes a snapshot, and the end of the frame. */
const TRAILER_BYTES = 2;

/**
 * Makes a frame for one viewer from as much of its queue as its rate allows. First come the urgent records: its
 * events, the entities that they come from, and those that it owns or follows. Then leaves, and then the rest by turns.
 * A family goes whole or not at all.
 */
export class CappedAssembler {
  readonly #overhead: number;
  readonly #maxQueuedBytes: number;
  readonly #relevance: Relevance;
  readonly #order: SendOrder;
  readonly #writer = new Writer();
  readonly #cache: UpdateCache;
  /** The length that the frame may reach. */
  #limit = 0;
  /** Where a record would start that may overdraw the bucket; −1 if none may. */
  #overdraftStart = -1;

  constructor({ overhead, tiling, relevance, maxQueuedBytes }: Settings, cache: UpdateCache) {
    this.#relevance = relevance;
    this.#maxQueuedBytes = maxQueuedBytes;
    this.#cache = cache;
    this.#overhead = overhead;
    this.#order = new SendOrder(tiling);
  }

  /** What it sends is taken from the queue and charged to the limiter. */
  assemble(frame: CappedFrame): AssembledFrame {
    const { session, queue, limiter, now, history, events } = frame;
    const writer = this.#writer;
    writer.length = 0;
    if (history) writeSnapshotHeader(writer, now, history, true);
    else writeHeader(writer, now, frame.last);
    const headerLength = writer.length;

    const { own, sources, others, leaving } = sortByUrgency(queue, session, events);
    for (const unit of leaving) this.#writeLeaves(queue.leaves.byUnit.get(unit) ?? []);
    this.#writeAll(own, frame);
    const ownBytes = writer.length - headerLength;
    this.#writeAll(sources, frame);
    for (const { tick, bytes } of events) writeEvent(writer, now.tick - tick, bytes);
    const hasUrgent = history !== undefined || writer.length > headerLength;
    const extra = this.#overhead + TRAILER_BYTES;
    const urgentBytes = hasUrgent ? writer.length + extra : 0;
    const mustWait = hasUrgent
      ? !limiter.admitsUrgent(urgentBytes) && !this.#wouldOverflow(events)
      : limiter.tokens < limiter.worthwhileTokens;
    if (mustWait) return NO_FRAME;
    for (const item of own.concat(sources)) queue.delete(item);
    for (const unit of leaving) queue.leaves.delete(unit);

    this.#limit = Math.min(limiter.tokens, limiter.room) - extra;
    // A record that is larger than the bucket must go some time, so the first may overdraw it.
    this.#overdraftStart =
      limiter.tokens >= Math.max(urgentBytes, limiter.worthwhileTokens) ? writer.length : -1;
    const updateBytes = this.#writeOtherLeaves(frame) ? this.#writeByTurns(others, frame) : 0;
    if (queue.canCompleteSnapshot && (hasUrgent || writer.length + extra <= limiter.room)) {
      writeSnapshotComplete(writer);
      queue.snapshotTick = undefined;
    }
    if (!hasUrgent && writer.length === headerLength) return NO_FRAME;
    writeEnd(writer);
    const size = writer.length + this.#overhead;
    limiter.spend(
      size,
      Math.min(size, urgentBytes),
      events.length > 0 ? urgentBytes - ownBytes : 0,
    );
    return { bytes: writer.finish(), updateBytes, changesView: true };
  }

  /** Whether the viewer's backlog is too small for these events to wait in. */
  #wouldOverflow(events: readonly GameEvent[]): boolean {
    return events.reduce((sum, event) => sum + queuedSize(event), 0) > this.#maxQueuedBytes;
  }

  /** Says whether all have fitted. */
  #writeOtherLeaves(frame: CappedFrame): boolean {
    const queued = frame.queue.leaves;
    for (const [unit, leaves] of queued.byUnit) {
      const start = this.#writer.length;
      this.#writeLeaves(leaves);
      if (!this.#keepIfFits(start, leaves[0].entity, frame)) return false;
      queued.delete(unit);
    }
    return true;
  }

  #writeLeaves(leaves: readonly QueuedLeave[]): void {
    for (const { entity, heldTick } of leaves) {
      if (heldTick !== undefined) writeUpdate(this.#writer, entity, heldTick);
      writeLeave(this.#writer, entity.handle);
    }
  }

  /** It stops at the first that does not fit. Returns the bytes of the updates. */
  #writeByTurns(items: readonly number[], frame: CappedFrame): number {
    const { session, queue, now } = frame;
    const writer = this.#writer;
    const order = this.#order;
    let updateBytes = 0;
    order.sort(queue, items, session, now.tick);
    for (let item = order.next(); item >= 0; item = order.next()) {
      if (!queue.has(item)) continue;
      const start = writer.length;
      const entity = queue.entities[item];
      this.#write(item, frame);
      if (!this.#keepIfFits(start, entity, frame)) break;
      if (queue.heldTicks[item] !== NOT_HELD) updateBytes += writer.length - start;
      if (entity.family === undefined) queue.delete(item);
      else
        for (const member of entity.family.members)
          if (queue.itemOf(member) >= 0) queue.delete(member.queueItem);
    }
    return updateBytes;
  }

  #writeAll(items: readonly number[], frame: CappedFrame): void {
    let written: Set<Entity['family']> | undefined;
    for (const item of items) {
      const { family } = frame.queue.entities[item];
      if (written?.has(family)) continue;
      if (family !== undefined) written = (written ?? new Set()).add(family);
      this.#write(item, frame);
    }
  }

  /** An item with its family. It has its latest state, so a member that is waiting for its tier's turn must come too. */
  #write(item: number, { queue, session }: CappedFrame): void {
    const { family } = queue.entities[item];
    if (family === undefined) {
      this.#writeItem(queue, item);
      return;
    }
    for (const member of family.members) {
      if (queue.itemOf(member) >= 0) {
        this.#writeItem(queue, member.queueItem);
        continue;
      }
      const tier = this.#relevance.tierOf(session.interest as Sight, member.audience);
      if (tier > member.sentTier && tier < Infinity)
        this.#cache.write(this.#writer, member, member.heldTick(tier));
    }
  }

  #writeItem({ entities, heldTicks }: SendQueue, item: number): void {
    if (heldTicks[item] === NOT_HELD) writeEnter(this.#writer, entities[item]);
    else this.#cache.write(this.#writer, entities[item], heldTicks[item]);
  }

  /** Takes back what was written from `start` on, unless it fits. */
  #keepIfFits(start: number, entity: Entity, { queue, limiter }: CappedFrame): boolean {
    const { length } = this.#writer;
    if (length <= this.#limit) return true;
    if (start === this.#overdraftStart) {
      const bytes = length + this.#overhead + TRAILER_BYTES;
      const sinceMs = queue.blocked?.entity === entity ? queue.blocked.sinceMs : limiter.elapsedMs;
      const fits = bytes <= limiter.room || limiter.canNeverFit(bytes, sinceMs);
      queue.blocked = fits ? undefined : { entity, sinceMs };
      if (fits) return true;
    }
    this.#writer.length = start;
    return false;
  }
}
