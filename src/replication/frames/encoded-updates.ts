import type { Subscriptions } from '../../interest/subscriptions.js';
import { type Topics, withRoom } from '../../interest/topics.js';
import { writeUpdate } from '../../wire/frames.js';
import { Writer } from '../../wire/writer.js';
import type { Settings } from '../settings.js';
import type { Entity, EntityTopic } from '../store/entity.js';
import type { TickChanges } from '../store/entity-store.js';
import { ActiveTopics } from './active-topics.js';
import { UpdateCache } from './update-cache.js';

const NO_ENTITIES: readonly Entity[] = [];

/**
 * A tick's changes of entities, by topic and tier. Updates that are the same for all subscribers are encoded
 * once, tier by tier and row by row, so that a frame can take those of several tiles in one copy.
 */
export class EncodedUpdates {
  tick = 0;
  readonly active: ActiveTopics;
  /** The cache of the updates that are not shared by a whole tier. */
  readonly cache = new UpdateCache();
  /** A buffer that begins with the shared updates. */
  readonly writer = new Writer();
  /** By slot and tier: where the shared updates start and end in the writer. */
  starts = new Int32Array(0);
  ends = new Int32Array(0);
  /** By slot and tier: the changed entities whose record, if any, depends on the viewer. */
  readonly individual: (Entity[] | undefined)[] = [];
  readonly #topics: Topics<Entity>;
  readonly #subscriptions: Subscriptions<Entity>;
  readonly #lastTier: number;
  /** The records in the order of their entities; and for each, its slot plus tier and then its end. */
  readonly #unsorted = new Writer();
  #records = new Int32Array(0);
  #updates = NO_ENTITIES;
  #sharedEntities: Map<number, Entity[]> | undefined;

  constructor(settings: Settings, topics: Topics<Entity>, subscriptions: Subscriptions<Entity>) {
    this.#subscriptions = subscriptions;
    this.active = new ActiveTopics(settings, topics);
    this.#topics = topics;
    this.#lastTier = settings.tiers.last;
  }

  /** A counting sort: entities are far cheaper to visit in their own order than tile by tile. */
  encode({ tick, updates, transitions, slowed }: TickChanges): void {
    this.#clear();
    this.tick = tick;
    this.cache.beginTick(tick);
    this.#updates = updates;
    for (const entity of transitions) {
      for (const topic of entity.topics) this.#addIndividual(topic, entity);
      for (const topic of entity.topicsBefore) this.#addIndividual(topic, entity);
    }
    for (const entity of slowed)
      for (const topic of entity.ownerTopics) this.#addIndividual(topic, entity);
    // Where nothing is thinned, all tiers get what the first gets.
    const lastEncodedTier = this.#areTiersAlike(updates) ? 0 : this.#lastTier;
    const count = this.#writeRecords(updates, lastEncodedTier);
    this.#layOut(lastEncodedTier);
    this.#sortRecords(count);
    for (let tier = lastEncodedTier + 1; tier <= this.#lastTier; tier++) {
      for (const slot of this.active.slots) {
        this.starts[slot + tier] = this.starts[slot];
        this.ends[slot + tier] = this.ends[slot];
      }
    }
  }

  /** The entities whose shared updates are at a slot plus tier, for a viewer that cannot take them all. */
  sharedEntities(slot: number): readonly Entity[] {
    if (this.starts[slot] === this.ends[slot]) return NO_ENTITIES;
    if (!this.#sharedEntities) {
      this.#sharedEntities = new Map();
      for (const entity of this.#updates) {
        for (
          let tier = entity.sentTierBefore + 1;
          entity.sharedSlot >= 0 && tier <= entity.sentTier;
          tier++
        ) {
          const entities = this.#sharedEntities.get(entity.sharedSlot + tier);
          if (entities) entities.push(entity);
          else this.#sharedEntities.set(entity.sharedSlot + tier, [entity]);
        }
      }
    }
    return this.#sharedEntities.get(slot) ?? NO_ENTITIES;
  }

  #clear(): void {
    const { individual, starts, ends } = this;
    const slotCount = this.#topics.bySlot.length;
    for (const slot of this.active.slots) {
      for (let i = slot; i <= slot + this.#lastTier; i++) {
        starts[i] = ends[i] = 0;
        individual[i] = undefined;
      }
    }
    this.starts = withRoom(starts, slotCount);
    this.ends = withRoom(ends, slotCount);
    while (individual.length < slotCount) individual.push(undefined);
    this.active.clear();
    this.#sharedEntities = undefined;
  }

  #areTiersAlike(updates: readonly Entity[]): boolean {
    for (let i = 0; i < updates.length; i++)
      if (!updates[i].isUnthinned(this.#lastTier)) return false;
    return true;
  }

  /** Sums their sizes in `ends`, and returns their number. */
  #writeRecords(updates: readonly Entity[], lastEncodedTier: number): number {
    const { active, ends } = this;
    const writer = this.#unsorted;
    this.#records = withRoom(this.#records, 2 * updates.length * (lastEncodedTier + 1));
    const records = this.#records;
    let count = 0;
    writer.length = 0;
    for (let i = 0; i < updates.length; i++) {
      const entity = updates[i];
      const { sharedSlot } = entity;
      if (entity.hasIndividualUpdates) this.#listUpdate(entity);
      if (sharedSlot < 0 || !this.#subscriptions.mayHaveSubscriber(sharedSlot)) continue;
      active.add(sharedSlot);
      const farthest = Math.min(entity.sentTier, lastEncodedTier);
      for (let tier = entity.sentTierBefore + 1; tier <= farthest; tier++, count++) {
        const start = writer.length;
        writeUpdate(writer, entity, entity.heldTick(tier));
        ends[sharedSlot + tier] += writer.length - start;
        records[2 * count] = sharedSlot + tier;
        records[2 * count + 1] = writer.length;
      }
    }
    return count;
  }

  /** Lists an update under each topic that has no shared encoding of it. */
  #listUpdate(entity: Entity): void {
    const { topics, sharedSlot, sentTierBefore } = entity;
    // Channels and owners have only tier 0. But where nothing is shared, their viewers must be kept apart from the tile's.
    if (sharedSlot >= 0 && sentTierBefore >= 0) return;
    for (let i = sharedSlot < 0 ? 0 : 1; i < topics.length; i++)
      this.#addIndividual(topics[i], entity);
  }

  /** Turns the sizes into offsets. */
  #layOut(lastEncodedTier: number): void {
    const { starts, ends } = this;
    this.active.seal();
    let length = 0;
    for (let tier = 0; tier <= lastEncodedTier; tier++) {
      for (const slot of this.active.slots) {
        const size = ends[slot + tier];
        starts[slot + tier] = ends[slot + tier] = length;
        length += size;
      }
    }
  }

  #sortRecords(count: number): void {
    const { ends, writer } = this;
    const records = this.#records;
    const source = this.#unsorted;
    writer.length = 0;
    writer.reserve(source.length);
    for (let i = 0, from = 0; i < count; i++) {
      const slot = records[2 * i];
      writer.length = ends[slot];
      writer.appendRange(source.bytes, from, records[2 * i + 1]);
      ends[slot] = writer.length;
      from = records[2 * i + 1];
    }
    writer.length = source.length;
  }

  #addIndividual(topic: EntityTopic, entity: Entity): void {
    const { slot } = topic;
    const entities = this.individual[slot];
    if (entities) entities.push(entity);
    else {
      const list = [entity];
      for (let tier = 0; tier <= this.#lastTier; tier++) this.individual[slot + tier] = list;
      this.active.add(slot);
    }
  }
}
