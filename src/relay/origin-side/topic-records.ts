import type { Replicator } from '../../replication/replicator.js';
import type { Entity, EntityTopic } from '../../replication/store/entity.js';
import type { TickChanges } from '../../replication/store/entity-store.js';
import type { GameEvent } from '../../wire/record-types.js';
import type { RecordWriter } from '../../wire/records.js';

/** A tick's records of one topic, for the relays with a viewer who sees it in this tier or a nearer one. */
export interface TopicRecords {
  readonly topic: EntityTopic;
  readonly tier: number;
  readonly chunks: readonly Uint8Array[];
}

interface TopicChanges {
  readonly topic: EntityTopic;
  readonly tier: number;
  readonly present: Entity[];
  readonly gone: Entity[];
  readonly events: GameEvent[];
}

/** Encodes each topic's changes once, whatever the number of relays. Those that `isNeeded` refuses are left out. */
export function encodeTopics(
  changes: TickChanges,
  { settings, topics }: Replicator,
  records: RecordWriter,
  isNeeded: (topic: EntityTopic, tier: number) => boolean,
): TopicRecords[] {
  const { last, isUnlimited } = settings.tiers;
  /** The changes by slot and tier; null for the topics that no relay needs. */
  const bySlot = new Map<number, TopicChanges | null>();
  /** What is for an unlimited tier travels in the topic of its whole space. */
  const changesOf = (source: EntityTopic, farthest: number): TopicChanges | null => {
    const tier = source.place ? farthest : 0;
    const topic =
      source.place && isUnlimited && tier === last ? topics.findSpace(source.place.space) : source;
    if (!topic) return null;
    let found = bySlot.get(topic.slot + tier);
    if (found === undefined) {
      found = isNeeded(topic, tier) ? { topic, tier, present: [], gone: [], events: [] } : null;
      bySlot.set(topic.slot + tier, found);
    }
    return found;
  };

  for (const entity of changes.updates) {
    for (const topic of entity.topics)
      if (topic.place || entity.sentTierBefore < 0)
        changesOf(topic, entity.sentTier)?.present.push(entity);
  }
  for (const entity of changes.slowed)
    for (const topic of entity.ownerTopics) changesOf(topic, 0)?.present.push(entity);
  for (const entity of changes.transitions) {
    const { isRemoved, audience, audienceBefore, sentTierBefore } = entity;
    const isOnlyRemoved = isRemoved && audience === audienceBefore && sentTierBefore === last;
    const current = new Set(
      isOnlyRemoved ? [] : entity.topics.map((topic) => changesOf(topic, last)),
    );
    for (const target of current) target?.present.push(entity);
    for (const topic of entity.topicsBefore) {
      const target = changesOf(topic, last);
      if (!current.has(target)) target?.gone.push(entity);
    }
  }
  for (const { event, topics: targets } of changes.events) {
    for (const topic of targets) {
      const events = changesOf(topic, last)?.events;
      if (events?.at(-1) !== event) events?.push(event);
    }
  }

  const encoded: TopicRecords[] = [];
  for (const found of bySlot.values()) {
    if (!found) continue;
    for (const entity of found.present) {
      if (entity.isInTransition) records.put(entity);
      else records.update(entity, entity.heldTick(found.tier));
    }
    for (const { handle } of found.gone) records.gone(handle);
    for (const event of found.events) records.event(event);
    encoded.push({ topic: found.topic, tier: found.tier, chunks: records.take() });
  }
  return encoded;
}
