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
import type { RateLimiter } from './rate-limiter.js';
import { SendOrder } from './send-order.js';
import { NOT_HELD, type QueuedLeave, type SendQueue } from './send-queue.js';

/** One frame to be made. It follows the frame at `last`, or is a partial snapshot with a `history`. */
export interface CappedFrame {
  readonly session: ViewerSession;
  readonly queue: SendQueue;
  readonly limiter: RateLimiter;
  readonly now: Moment;
  readonly last: Moment;
  readonly history: EventHistory | undefined;
  /** All that the connection has not been sent. */
  readonly events: readonly GameEvent[];
}

interface SplitQueue {
  readonly urgent: number[];
  readonly others: number[];
  readonly urgentLeaves: Set<QueuedLeave>;
}

/** The record that completes a snapshot, and the end of the frame. */
const TRAILER_BYTES = 2;

/**
 * Makes a frame for one viewer from as much of its queue as its rate allows. First come the urgent records: its
 * events, the entities that they come from, and those that it owns or follows. Then leaves, and then the rest by turns.
 */
export class CappedAssembler {
  readonly #overhead: number;
  readonly #maxQueuedBytes: number;
  readonly #order: SendOrder;
  readonly #writer = new Writer();
  readonly #cache: UpdateCache;
  /** The length that the frame may reach. */
  #limit = 0;
  /** Where a record would start that may overdraw the bucket; −1 if none may. */
  #overdraftStart = -1;

  constructor({ overhead, tiling, maxQueuedBytes }: Settings, cache: UpdateCache) {
    this.#maxQueuedBytes = maxQueuedBytes;
    this.#cache = cache;
    this.#overhead = overhead;
    this.#order = new SendOrder(tiling);
  }

  /** What it sends is taken from the queue and charged to the limiter. */
  assemble(frame: CappedFrame): AssembledFrame {
    const { queue, limiter, now, history } = frame;
    const writer = this.#writer;
    writer.length = 0;
    if (history) writeSnapshotHeader(writer, now, history, true);
    else writeHeader(writer, now, frame.last);
    const headerLength = writer.length;

    const { urgent, others, urgentLeaves } = this.#split(frame);
    for (const leave of urgentLeaves) this.#writeLeave(leave);
    for (const item of urgent) this.#write(queue, item);
    for (const { tick, bytes } of frame.events) writeEvent(writer, now.tick - tick, bytes);
    const hasUrgent = history !== undefined || writer.length > headerLength;
    const extra = this.#overhead + TRAILER_BYTES;
    const urgentBytes = hasUrgent ? writer.length + extra : 0;
    const mustWait = hasUrgent
      ? !limiter.admitsUrgent(urgentBytes) && !this.#wouldOverflow(frame.events)
      : limiter.tokens < limiter.worthwhileTokens;
    if (mustWait) return NO_FRAME;
    for (const item of urgent) queue.delete(item);
    if (urgentLeaves.size > 0)
      queue.leaves = queue.leaves.filter((leave) => !urgentLeaves.has(leave));

    this.#limit = Math.min(limiter.tokens, limiter.room) - extra;
    // A record that is larger than the bucket must go some time, so the first may overdraw it.
    this.#overdraftStart =
      limiter.tokens >= Math.max(urgentBytes, limiter.worthwhileTokens) ? writer.length : -1;
    const updateBytes = this.#writeLeaves(frame) ? this.#writeByTurns(others, frame) : 0;
    if (queue.canCompleteSnapshot && (hasUrgent || writer.length + extra <= limiter.room)) {
      writeSnapshotComplete(writer);
      queue.snapshotTick = undefined;
    }
    if (!hasUrgent && writer.length === headerLength) return NO_FRAME;
    writeEnd(writer);
    const size = writer.length + this.#overhead;
    limiter.spend(size, Math.min(size, urgentBytes));
    return { bytes: writer.finish(), updateBytes, changesView: true };
  }

  /** Whether the viewer's backlog is too small for these events to wait in. */
  #wouldOverflow(events: readonly GameEvent[]): boolean {
    return events.reduce((sum, event) => sum + queuedSize(event), 0) > this.#maxQueuedBytes;
  }

  /** The queue's items that may be sent now, and the leaves that an urgent enter depends on. */
  #split({ session, queue, now, events }: CappedFrame): SplitQueue {
    const { entities, heldTicks, leaves } = queue;
    const split: SplitQueue = { urgent: [], others: [], urgentLeaves: new Set() };
    const sources = events.length > 0 ? new Set(events.map(({ source }) => source)) : undefined;
    // An enter may have the id or the handle of an entity whose leave has been waiting.
    const leavesById =
      leaves[0]?.queuedTick < now.tick
        ? new Map(leaves.map((leave) => [leave.entity.idBytes.join(), leave]))
        : undefined;
    const { id, followed } = session;
    for (let item = 0; item < entities.length; item++) {
      if (!queue.has(item)) continue;
      const entity = entities[item];
      const { owner } = entity.audience;
      const isOwn =
        (followed !== undefined && entity === followed) || (owner !== undefined && owner === id);
      const isUrgent = isOwn || sources?.has(entity.handle);
      if (leavesById !== undefined && heldTicks[item] === NOT_HELD) {
        const sameId = leavesById.get(entity.idBytes.join());
        for (const leave of isUrgent ? leaves : [])
          if (leave === sameId || leave.entity.handle === entity.handle)
            split.urgentLeaves.add(leave);
        // One frame may give a handle to another entity, but not an id.
        if (sameId) continue;
      }
      (isUrgent ? split.urgent : split.others).push(item);
    }
    return split;
  }

  /** Says whether all have fitted. */
  #writeLeaves(frame: CappedFrame): boolean {
    const { queue } = frame;
    let count = 0;
    for (const leave of queue.leaves) {
      const start = this.#writer.length;
      this.#writeLeave(leave);
      if (!this.#keepIfFits(start, leave.entity, frame)) break;
      count++;
    }
    if (count > 0) queue.leaves = queue.leaves.slice(count);
    return queue.leaves.length === 0;
  }

  #writeLeave({ entity, heldTick }: QueuedLeave): void {
    if (heldTick !== undefined) writeUpdate(this.#writer, entity, heldTick);
    writeLeave(this.#writer, entity.handle);
  }

  /** It stops at the first that does not fit. Returns the bytes of the updates. */
  #writeByTurns(items: readonly number[], frame: CappedFrame): number {
    const { session, queue, now } = frame;
    const writer = this.#writer;
    const order = this.#order;
    let updateBytes = 0;
    order.sort(queue, items, session, now.tick);
    for (let item = order.next(); item >= 0; item = order.next()) {
      const start = writer.length;
      this.#write(queue, item);
      if (!this.#keepIfFits(start, queue.entities[item], frame)) break;
      if (queue.heldTicks[item] !== NOT_HELD) updateBytes += writer.length - start;
      queue.delete(item);
    }
    return updateBytes;
  }

  #write({ entities, heldTicks }: SendQueue, item: number): void {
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
