import type { EncodedUpdates } from '../frames/encoded-updates.js';
import type { ViewListener } from '../frames/view-diff.js';
import type { Entity } from '../store/entity.js';
import { LeaveQueue } from './leave-queue.js';

/** In place of a tick, for an entity that the client does not have. */
export const NOT_HELD = -1;
/** In place of a tick, for an item that has been sent or has left the view. */
const DELETED = -2;

/**
 * What a connection that cannot take everything has not been told yet. An entity that the client lacks, or lacks the
 * present state of, is queued once, and is sent with the state that it has by then. Items are indices into three arrays.
 */
export class SendQueue implements ViewListener {
  readonly entities: Entity[] = [];
  /** The client holds the state of this tick or a later one; or `NOT_HELD`. */
  readonly heldTicks: number[] = [];
  readonly queuedTicks: number[] = [];
  readonly leaves = new LeaveQueue();
  /** While a partial snapshot goes on: its tick, and how many of its entities are still queued. */
  snapshotTick: number | undefined;
  #snapshotEntities = 0;
  /** Set while the record that is next has found no room even on its own. It stays next, or smaller ones would starve it. */
  blocked: { readonly entity: Entity; readonly sinceMs: number } | undefined;
  /** While events wait for their share: the last tick whose events the frame in the making brings up to date. */
  eventsThrough: number | undefined;
  #count = 0;
  readonly #updates: EncodedUpdates;
  readonly #tierCount: number;

  constructor(updates: EncodedUpdates, tierCount: number, snapshotTick: number | undefined) {
    this.#updates = updates;
    this.#tierCount = tierCount;
    this.snapshotTick = snapshotTick;
  }

  /** Whether it has nothing left to tell of entities. */
  get isEmpty(): boolean {
    return this.#count === 0 && this.leaves.isEmpty && this.snapshotTick === undefined;
  }

  /** Whether a partial snapshot lacks only the record that ends it. */
  get canCompleteSnapshot(): boolean {
    return this.snapshotTick !== undefined && this.#snapshotEntities === 0;
  }

  /**
   * To be called before it is told of a tick's changes. It closes the gaps in the arrays, and notes each item on its
   * entity, which is several times faster to look up than a map. Those notes hold until another queue is opened.
   */
  open(): void {
    const { entities, heldTicks, queuedTicks } = this;
    let count = 0;
    for (let item = 0; item < entities.length; item++) {
      if (heldTicks[item] === DELETED) continue;
      entities[item].queueItem = count;
      entities[count] = entities[item];
      heldTicks[count] = heldTicks[item];
      queuedTicks[count++] = queuedTicks[item];
    }
    entities.length = heldTicks.length = queuedTicks.length = count;
  }

  has(item: number): boolean {
    return this.heldTicks[item] !== DELETED;
  }

  /** An entity's item in the queue; negative if it is not queued. */
  itemOf(entity: Entity): number {
    return this.#isQueued(entity) && this.has(entity.queueItem) ? entity.queueItem : -1;
  }

  enter(entity: Entity): void {
    this.#add(entity, NOT_HELD);
    if (this.#updates.tick === this.snapshotTick) this.#snapshotEntities++;
  }

  update(entity: Entity, heldTick: number): void {
    if (!this.#isQueued(entity)) this.#add(entity, heldTick);
  }

  leave(entity: Entity, hasLastState: boolean): void {
    const heldTick = this.#isQueued(entity) ? this.heldTicks[entity.queueItem] : undefined;
    if (heldTick !== undefined) this.delete(entity.queueItem);
    if (heldTick !== NOT_HELD)
      this.leaves.add({ entity, heldTick: hasLastState ? heldTick : undefined });
  }

  sharedUpdates(slots: readonly number[]): void {
    for (const slot of slots) {
      const tier = slot % this.#tierCount;
      const entities = this.#updates.sharedEntities(slot);
      for (let i = 0; i < entities.length; i++)
        if (!this.#isQueued(entities[i])) this.#add(entities[i], entities[i].heldTick(tier));
    }
  }

  delete(item: number): void {
    this.heldTicks[item] = DELETED;
    this.#count--;
    if (this.blocked !== undefined && this.entities[item] === this.blocked.entity)
      this.blocked = undefined;
    if (this.snapshotTick !== undefined && this.queuedTicks[item] === this.snapshotTick)
      this.#snapshotEntities--;
  }

  #isQueued(entity: Entity): boolean {
    return entity.queueItem < this.entities.length && this.entities[entity.queueItem] === entity;
  }

  #add(entity: Entity, heldTick: number): void {
    entity.queueItem = this.entities.length;
    this.entities.push(entity);
    this.heldTicks.push(heldTick);
    this.queuedTicks.push(this.#updates.tick);
    this.#count++;
  }
}
