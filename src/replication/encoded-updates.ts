import { type Topics, withRoom } from '../interest/topics.js';
import { updateSize, writeUpdate } from '../wire/frames.js';
import type { Writer } from '../wire/writer.js';
import { ActiveTopics } from './active-topics.js';
import type { Entity, EntityTopic } from './entity.js';
import type { TickChanges } from './entity-store.js';
import type { Settings } from './settings.js';

/**
 * A tick's changes of entities, by topic and tier. Updates that are the same for all subscribers are encoded
 * once, tier by tier and row by row, so that a frame can take those of several tiles in one copy.
 */
export class EncodedUpdates {
  readonly active: ActiveTopics;
  /** By slot and tier: where the shared updates start and end in the writer. */
  starts = new Int32Array(0);
  ends = new Int32Array(0);
  /** By slot and tier: the changed entities whose record, if any, depends on the viewer. */
  readonly individual: (Entity[] | undefined)[] = [];
  readonly #topics: Topics<Entity>;
  readonly #lastTier: number;

  constructor(settings: Settings, topics: Topics<Entity>) {
    this.active = new ActiveTopics(settings, topics);
    this.#topics = topics;
    this.#lastTier = settings.tiers.last;
  }

  /** A counting sort: entities are far cheaper to visit in their own order than tile by tile. */
  encode({ updates, transitions }: TickChanges, writer: Writer): void {
    this.#clear();
    for (const entity of transitions) {
      for (const topic of entity.topics) this.#addIndividual(topic, entity);
      for (const topic of entity.topicsBefore) this.#addIndividual(topic, entity);
    }
    const lastEncodedTier = this.#measure(updates);
    const length = this.#layOut(lastEncodedTier);
    const { starts, ends } = this;
    for (const entity of updates) {
      const { sharedSlot } = entity;
      const farthest = sharedSlot < 0 ? -1 : Math.min(entity.sentTier, lastEncodedTier);
      for (let tier = entity.sentTierBefore + 1; tier <= farthest; tier++) {
        writer.length = ends[sharedSlot + tier];
        writeUpdate(writer, entity);
        ends[sharedSlot + tier] = writer.length;
      }
    }
    writer.length = length;
    for (let tier = lastEncodedTier + 1; tier <= this.#lastTier; tier++) {
      for (const slot of this.active.slots) {
        starts[slot + tier] = starts[slot];
        ends[slot + tier] = ends[slot];
      }
    }
  }

  #clear(): void {
    const { individual } = this;
    const slotCount = this.#topics.bySlot.length;
    for (const slot of this.active.slots) {
      for (let i = slot; i <= slot + this.#lastTier; i++) {
        this.starts[i] = this.ends[i] = 0;
        individual[i] = undefined;
      }
    }
    this.starts = withRoom(this.starts, slotCount);
    this.ends = withRoom(this.ends, slotCount);
    while (individual.length < slotCount) individual.push(undefined);
    this.active.clear();
  }

  /** Sums the sizes in `ends`. Returns the last tier that needs an encoding of its own: 0 if nothing is thinned. */
  #measure(updates: readonly Entity[]): number {
    const { active, ends } = this;
    let lastEncodedTier = 0;
    for (const entity of updates) {
      const { sharedSlot, sentTier, sentTierBefore } = entity;
      if (entity.hasIndividualUpdates) this.#listUpdate(entity);
      if (sharedSlot < 0) continue;
      active.add(sharedSlot);
      if (sentTierBefore >= 0 || sentTier < this.#lastTier) lastEncodedTier = this.#lastTier;
      const size = updateSize(entity);
      for (let tier = sentTierBefore + 1; tier <= sentTier; tier++) ends[sharedSlot + tier] += size;
    }
    return lastEncodedTier;
  }

  /** Lists an update under each topic that has no shared encoding of it. */
  #listUpdate(entity: Entity): void {
    const { topics, sharedSlot, sentTierBefore } = entity;
    // All but the first are channels or the owner, whose only tier is 0.
    const end = sentTierBefore < 0 ? topics.length : Math.min(1, topics.length);
    for (let i = sharedSlot < 0 ? 0 : 1; i < end; i++) this.#addIndividual(topics[i], entity);
  }

  /** Turns the sizes into offsets, and returns their total. */
  #layOut(lastEncodedTier: number): number {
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
    return length;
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
