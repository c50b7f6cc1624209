import { isSameAudience, NOBODY } from '../../interest/audience.js';
import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Settings } from '../../replication/settings.js';
import { Entity, type EntityTopic } from '../../replication/store/entity.js';
import { EntityStore, type TickChanges } from '../../replication/store/entity-store.js';
import { applyDelta } from '../../wire/deltas.js';
import type { EntityPut, EntityUpdate, GameEvent, SentTiers } from '../../wire/record-types.js';
import type { CompleteTick } from './inbox.js';

/** A relay's copy of the entities that its viewers see. It turns the origin's records back into a tick's changes. */
export class Replica {
  readonly store: EntityStore;
  /** The entities, by handle. */
  readonly entities = new Map<number, Entity>();
  readonly #lastTier: number;

  constructor(settings: Settings) {
    this.store = new EntityStore(settings);
    this.#lastTier = settings.tiers.last;
  }

  /** Records come in any order, and twice if the relay has two of their topics. A put overrides all others. */
  apply({ tick, timeMs, isKeyframe, records }: CompleteTick): TickChanges {
    const { store } = this;
    store.tick = tick;
    if (isKeyframe) for (const entity of this.entities.values()) this.#forget(entity);
    const changed = new Set<Entity>();
    for (const record of records) if (record.kind === 'put') changed.add(this.#put(record));

    const events = new Map<number, GameEvent>();
    for (const record of records) {
      if (record.kind === 'event') events.set(record.event.order, record.event);
      if (record.kind !== 'update' && record.kind !== 'gone') continue;
      const entity = this.entities.get(record.handle);
      if (!entity || changed.has(entity)) continue;
      changed.add(entity);
      if (record.kind === 'update') this.#update(entity, record);
      else {
        store.setAudience(entity, NOBODY);
        store.remove(entity);
      }
    }
    for (const event of [...events.values()].sort((a, b) => a.order - b.order)) store.post(event);
    const entities = [...changed];
    return store.changes(
      entities.filter(({ sentTier, sentTierBefore }) => sentTier > sentTierBefore),
      entities,
      timeMs,
    );
  }

  /** Forgets the entities that no viewer subscribes to any more, since their changes will no longer come. */
  endTick(changes: TickChanges, subscriptions: Subscriptions<Entity>): void {
    const { store } = this;
    const isSeen = (topic: EntityTopic): boolean => subscriptions.nearestTierSeen(topic) < Infinity;
    for (const topic of subscriptions.tiersBefore.keys()) {
      if (isSeen(topic)) continue;
      for (const { members } of topic.kind === 'space'
        ? store.topics.tiles.inSpace(topic.name)
        : [topic])
        for (const entity of members) if (!entity.topics.some(isSeen)) this.#forget(entity);
    }
    for (const entity of changes.transitions) if (entity.isRemoved) this.#forget(entity);
    store.endTick(changes);
  }

  #put(record: EntityPut): Entity {
    const { handle, idBytes, audience, isRemoved } = record;
    const known = this.entities.get(handle);
    const entity = known ?? new Entity(handle, idBytes.slice());
    if (known || !isRemoved) this.entities.set(handle, entity);
    this.#setState(entity, record.state, record);
    entity.cell = record.cell;
    entity.priority = record.priority;
    if (!known || !isSameAudience(audience, entity.audience))
      this.store.setAudience(entity, audience);
    this.store.setFamily(entity, record.rootHandle, record.depth);
    if (isRemoved) this.store.remove(entity);
    return entity;
  }

  #update(entity: Entity, record: EntityUpdate): void {
    const { change, cell = entity.cell, priority = entity.priority } = record;
    this.#setState(
      entity,
      change instanceof Uint8Array ? change : applyDelta(entity.state, change),
      record,
    );
    entity.cell = cell;
    entity.priority = priority;
  }

  /** The origin has decided the thinning. */
  #setState(entity: Entity, state: Uint8Array, { sentTierBefore, sentTier }: SentTiers): void {
    entity.assign(state, this.store.tick, this.#lastTier);
    entity.sentTier = Math.min(sentTier, this.#lastTier);
    entity.sentTierBefore = Math.min(sentTierBefore, entity.sentTier);
  }

  #forget(entity: Entity): void {
    this.store.forget(entity);
    this.entities.delete(entity.handle);
  }
}
