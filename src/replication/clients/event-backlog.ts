import { isPermitted, isPublic, type Sight } from '../../interest/relevance.js';
import type { Moment } from '../../wire/frames.js';
import type { GameEvent } from '../../wire/record-types.js';

/** One viewer's events of one tick. The lists belong to topics, and all their subscribers share them. */
export interface EventBatch {
  readonly tick: number;
  readonly elapsedMs: number;
  /** None of them expires before this time. */
  readonly expiryMs: number;
  readonly lists: readonly (readonly GameEvent[])[];
  /** The sum of their `queuedSize`. */
  readonly size: number;
}

/** The events that a connection is to be sent next. */
export interface Replay {
  /** The events, in order. */
  readonly events: GameEvent[];
  /** The last tick with an event that it cannot be sent; 0 if there is none. */
  readonly lostThrough: number;
  /** If later events have to wait: the last tick that is covered. */
  readonly throughTick: number | undefined;
}

/** About what an event takes in a frame, beside its own bytes. */
const RECORD_BYTES = 2;

/** What an event counts for against `maxQueuedBytes`. */
export function queuedSize({ bytes }: GameEvent): number {
  return 16 + bytes.length;
}

export function eventsOf({ lists }: EventBatch): GameEvent[] {
  const events: GameEvent[] = [];
  for (const list of lists) for (const event of list) events.push(event);
  return events.sort((a, b) => a.order - b.order);
}

/** Makes a batch of some events of one tick. */
function batchOf(tick: number, elapsedMs: number, events: readonly GameEvent[]): EventBatch {
  const expiryMs = events.reduce((first, event) => Math.min(first, event.expiryMs), Infinity);
  const size = events.reduce((sum, event) => sum + queuedSize(event), 0);
  return { tick, elapsedMs, expiryMs, lists: [events], size };
}

/**
 * A viewer's recent events, sent or not. They are replayed after a pause, a stall, a failed `send` or a
 * reconnect. It costs one reference for each tick with events, however many there are.
 */
export class EventBacklog {
  /** The last tick with an event that has been dropped; 0 if none has. */
  lostThrough = 0;
  /** The batches, oldest first. */
  #batches: EventBatch[] = [];
  /** No event that it has expires before this time. */
  #expiryMs = Infinity;
  #size = 0;

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  /** A tick that it has already is ignored. */
  add(batch: EventBatch): void {
    if (batch.tick <= (this.#batches.at(-1)?.tick ?? 0)) return;
    this.#batches.push(batch);
    this.#size += batch.size;
    this.#expiryMs = Math.min(this.#expiryMs, batch.expiryMs);
  }

  /** Adds events that are in order, as if they had all come at one time. */
  addEvents(events: readonly GameEvent[], elapsedMs: number): void {
    for (let first = 0, end = 0; first < events.length; first = end) {
      const { tick } = events[first];
      while (events[end]?.tick === tick) end++;
      this.add(batchOf(tick, elapsedMs, events.slice(first, end)));
    }
  }

  /** The events after a tick, in order. */
  eventsAfter(tick: number): GameEvent[] {
    return this.batchesAfter(tick).flatMap(eventsOf);
  }

  batchesAfter(tick: number): EventBatch[] {
    return this.#batches.slice(this.#batches.findLastIndex((batch) => batch.tick <= tick) + 1);
  }

  /**
   * The events after a tick, less those that have expired by `now` and those that the viewer may no longer see.
   * Only the latter count as lost. It takes whole ticks, until it has `enoughBytes`.
   */
  replay(afterTick: number, sight: Sight, now: Moment, enoughBytes = Infinity): Replay {
    let { lostThrough } = this;
    let bytes = 0;
    const events: GameEvent[] = [];
    for (const batch of this.batchesAfter(afterTick)) {
      if (bytes >= enoughBytes) return { events, lostThrough, throughTick: batch.tick - 1 };
      for (const event of eventsOf(batch)) {
        if (hasExpired(event, now)) continue;
        if (event.audiences.some((audience) => isPermitted(sight, audience))) {
          events.push(event);
          bytes += RECORD_BYTES + event.bytes.length;
        } else lostThrough = Math.max(lostThrough, event.tick);
      }
    }
    return { events, lostThrough, throughTick: undefined };
  }

  /** Whether any viewer with this one's mask and space may see all the events after a tick. */
  isPublic(afterTick: number, sight: Sight): boolean {
    const isShown = ({ audiences }: GameEvent): boolean =>
      audiences.some((audience) => isPublic(sight, audience));
    return this.batchesAfter(afterTick).every(({ lists }) =>
      lists.every((list) => list.every(isShown)),
    );
  }

  /** Drops the batches from before a time, but none past `lastTick`. */
  dropOlderThan(elapsedMs: number, lastTick: number, now: Moment): void {
    while (this.#batches[0]?.elapsedMs < elapsedMs && this.#batches[0].tick <= lastTick)
      this.#dropOldest(now);
  }

  /** Drops what has expired and then the oldest ticks, until the rest fit. Returns the last tick that is lost by this, or 0. */
  dropBeyond(maxSize: number, now: Moment): number {
    if (this.#size > maxSize && this.#expiryMs <= now.timeMs) this.#dropExpired(now);
    let tick = 0;
    while (this.#size > maxSize) tick = Math.max(tick, this.#dropOldest(now));
    return tick;
  }

  #dropExpired(now: Moment): void {
    const batches = this.#batches;
    this.#batches = [];
    this.#size = 0;
    this.#expiryMs = Infinity;
    for (const batch of batches) {
      if (batch.expiryMs > now.timeMs) {
        this.add(batch);
        continue;
      }
      const live = eventsOf(batch).filter((event) => !hasExpired(event, now));
      if (live.length > 0) this.add(batchOf(batch.tick, batch.elapsedMs, live));
    }
  }

  /** Returns its tick, or 0 if all its events had expired. */
  #dropOldest(now: Moment): number {
    const { tick, size, lists, expiryMs } = this.#batches.shift() as EventBatch;
    this.#size -= size;
    if (expiryMs <= now.timeMs && lists.flat().every((event) => hasExpired(event, now))) return 0;
    this.lostThrough = Math.max(this.lostThrough, tick);
    return tick;
  }
}

/** An event never expires within its own tick. */
function hasExpired({ tick, expiryMs }: GameEvent, now: Moment): boolean {
  return expiryMs <= now.timeMs && tick < now.tick;
}
