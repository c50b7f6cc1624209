import { admits } from '../../interest/audience.js';
import { isInSpace, isPermitted, type Sight } from '../../interest/relevance.js';
import type { GameEvent } from '../../wire/record-types.js';

/** One viewer's events of one tick. The lists belong to topics, and all their subscribers share them. */
export interface EventBatch {
  readonly tick: number;
  readonly elapsedMs: number;
  readonly lists: readonly (readonly GameEvent[])[];
  /** The sum of their `queuedSize`. */
  readonly size: number;
}

/** What an event counts for against `maxQueuedBytes`. */
export function queuedSize({ bytes }: GameEvent): number {
  return 16 + bytes.length;
}

export function eventsOf({ lists }: EventBatch): GameEvent[] {
  const events: GameEvent[] = [];
  for (const list of lists) for (const event of list) events.push(event);
  return events.sort((a, b) => a.order - b.order);
}

/**
 * A viewer's recent events, sent or not. They are replayed after a pause, a stall, a failed `send` or a
 * reconnect. It costs one reference for each tick with events, however many there are.
 */
export class EventBacklog {
  /** The last tick with an event that has been dropped; 0 if none has. */
  lostThrough = 0;
  /** Oldest first. */
  readonly #batches: EventBatch[] = [];
  #size = 0;

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  /** A tick that it has already is ignored. */
  add(batch: EventBatch): void {
    if (batch.tick <= (this.#batches.at(-1)?.tick ?? 0)) return;
    this.#batches.push(batch);
    this.#size += batch.size;
  }

  /** Adds events that are in order, as if they had all come at one time. */
  addEvents(events: readonly GameEvent[], elapsedMs: number): void {
    for (let first = 0, end = 0; first < events.length; first = end) {
      const { tick } = events[first];
      let size = 0;
      while (events[end]?.tick === tick) size += queuedSize(events[end++]);
      this.add({ tick, elapsedMs, lists: [events.slice(first, end)], size });
    }
  }

  /** In order. */
  eventsAfter(tick: number): GameEvent[] {
    return this.batchesAfter(tick).flatMap(eventsOf);
  }

  batchesAfter(tick: number): EventBatch[] {
    return this.#batches.slice(this.#batches.findLastIndex((batch) => batch.tick <= tick) + 1);
  }

  /** The events after a tick, less those that the viewer may no longer see. Those count as lost. */
  replay(afterTick: number, sight: Sight): { events: GameEvent[]; lostThrough: number } {
    let { lostThrough } = this;
    const events = this.eventsAfter(afterTick).filter(({ tick, audiences }) => {
      const isShown = audiences.some((audience) => isPermitted(sight, audience));
      if (!isShown) lostThrough = Math.max(lostThrough, tick);
      return isShown;
    });
    return { events, lostThrough };
  }

  /** Whether any viewer with this one's mask and space may see all the events after a tick. */
  isPublic(afterTick: number, sight: Sight): boolean {
    const isShown = ({ audiences }: GameEvent): boolean =>
      audiences.some((audience) => admits(audience.mask, sight.mask) && isInSpace(sight, audience));
    return this.batchesAfter(afterTick).every(({ lists }) =>
      lists.every((list) => list.every(isShown)),
    );
  }

  /** None past `lastTick` is dropped. */
  dropOlderThan(elapsedMs: number, lastTick: number): void {
    while (this.#batches[0]?.elapsedMs < elapsedMs && this.#batches[0].tick <= lastTick)
      this.#dropOldest();
  }

  /** Drops the oldest ticks until the rest fit. Returns the last one dropped, or 0. */
  dropBeyond(maxSize: number): number {
    let tick = 0;
    while (this.#size > maxSize) tick = this.#dropOldest();
    return tick;
  }

  #dropOldest(): number {
    const { tick, size } = this.#batches.shift() as EventBatch;
    this.#size -= size;
    this.lostThrough = Math.max(this.lostThrough, tick);
    return tick;
  }
}
