import { type Audience, hasMask, NOBODY } from '../../interest/audience.js';
import { Topics } from '../../interest/topics.js';
import type { Moment } from '../../wire/frames.js';
import type { GameEvent } from '../../wire/record-types.js';
import type { Settings } from '../settings.js';
import type { Entity, EntityTopic } from './entity.js';
import { Family, parentsFirst } from './family.js';

/** An event, with the topics through which its audiences are reached. */
export interface PostedEvent {
  readonly event: GameEvent;
  readonly topics: readonly EntityTopic[];
}

/** All that has changed in one tick. A world and a relay both produce it. It holds until the store's `endTick`. */
export interface TickChanges extends Moment {
  /** The time since the first tick. It never runs backwards. */
  readonly elapsedMs: number;
  /** The entities that have the audience that they had, and whose state goes to further tiers than had it. Parents come first. */
  readonly updates: readonly Entity[];
  /** The entities that were added or removed, or have another audience. Their states go to all tiers. */
  readonly transitions: readonly Entity[];
  /** The entities that have changed, but that the budget lets only their owners and followers hear of. */
  readonly slowed: readonly Entity[];
  /** The tick's events, in order. */
  readonly events: readonly PostedEvent[];
}

/** Keeps entities in their topics, and classifies what happens to them into a tick's changes. */
export class EntityStore {
  /** The tick that is being gathered. */
  tick = 1;
  /** The time since the first tick, as of the last one. */
  elapsedMs = 0;
  readonly topics: Topics<Entity>;
  events: PostedEvent[] = [];
  #transitions: Entity[] = [];
  /** The families, by the handle of their root. */
  readonly #families = new Map<number, Family<Entity>>();
  /** The families with a member in transition. */
  readonly #changedFamilies = new Set<Family<Entity>>();
  #lastTimeMs = Infinity;

  constructor({ tiling, tiers }: Settings) {
    this.topics = new Topics(tiling, tiers.last + 1);
  }

  /** Gives an entity its audience, and adds the entity if it is new. */
  setAudience(entity: Entity, audience: Audience): void {
    this.#beginTransition(entity);
    this.#leaveTopics(entity);
    entity.audience = audience;
    entity.topics = this.topics.of(audience);
    for (const topic of entity.topics) topic.members.add(entity);
  }

  setFamily(entity: Entity, rootHandle: number, depth: number): void {
    if (rootHandle === entity.rootHandle && depth === entity.depth) return;
    this.#beginTransition(entity);
    this.#leaveFamily(entity);
    entity.rootHandle = rootHandle;
    entity.depth = depth;
    if (rootHandle === 0) return;
    entity.family = this.#families.get(rootHandle) ?? new Family();
    entity.family.add(entity);
    this.#families.set(rootHandle, entity.family);
  }

  /** It stays in its topics until the tick ends, and its audience says who may get its last state. */
  remove(entity: Entity): void {
    this.#beginTransition(entity);
    entity.isRemoved = true;
  }

  /** Takes an entity out of its topics and its family without telling anyone, as when no viewer has it. */
  forget(entity: Entity): void {
    this.#leaveTopics(entity);
    this.#leaveFamily(entity);
  }

  post(event: GameEvent): void {
    const { audiences } = event;
    const topics =
      audiences.length === 1
        ? this.topics.of(audiences[0])
        : audiences.flatMap((audience) => this.topics.of(audience));
    for (const topic of topics) this.topics.markForSweep(topic);
    this.events.push({ event, topics });
  }

  /** `sent` are the entities whose `sentTier` has risen in this tick, and `waiting` has those that some tier lacks. */
  changes(sent: readonly Entity[], waiting: readonly Entity[], timeMs: number): TickChanges {
    const { tick } = this;
    this.elapsedMs += Math.max(0, timeMs - this.#lastTimeMs);
    this.#lastTimeMs = timeMs;
    const updates = this.#transitions.length > 0 ? sent.filter(isNotInTransition) : sent;
    // Shared updates come last in a frame, so they would put a parent behind a child that is in transition.
    for (const { family } of this.#transitions) if (family) this.#changedFamilies.add(family);
    for (const { members } of this.#changedFamilies)
      for (const member of members) member.shareUpdates(false);
    return {
      tick,
      timeMs,
      elapsedMs: this.elapsedMs,
      slowed: waiting.filter((entity) => entity.isSlowedIn(tick) && !entity.isInTransition),
      updates: this.#families.size > 0 ? parentsFirst(updates) : updates,
      // What has come and gone within the tick was never in any view.
      transitions: this.#transitions.filter(
        ({ isRemoved, audienceBefore }) => !isRemoved || audienceBefore !== NOBODY,
      ),
      events: this.events,
    };
  }

  /** Sets each "before" to its present value, and begins the next tick. */
  endTick({ updates }: TickChanges): void {
    for (const entity of updates) entity.sentTierBefore = entity.sentTier;
    for (const entity of this.#transitions) {
      const { audience, topics } = entity;
      entity.sentTierBefore = entity.sentTier;
      entity.audienceBefore = audience;
      entity.topicsBefore = topics;
      entity.isInTransition = false;
      if (entity.isRemoved) this.forget(entity);
      entity.shareUpdates(!hasMask(audience));
    }
    for (const { members, isSeenAlike } of this.#changedFamilies)
      for (const member of members) member.shareUpdates(isSeenAlike);
    this.#changedFamilies.clear();
    this.#transitions = [];
    this.events = [];
    this.topics.sweep();
    this.tick++;
  }

  #leaveTopics(entity: Entity): void {
    for (const topic of entity.topics) {
      topic.members.delete(entity);
      this.topics.markForSweep(topic);
    }
  }

  #leaveFamily(entity: Entity): void {
    const { family, rootHandle } = entity;
    if (family === undefined) return;
    family.delete(entity);
    if (family.isEmpty) this.#families.delete(rootHandle);
    else this.#changedFamilies.add(family);
    entity.family = undefined;
  }

  #beginTransition(entity: Entity): void {
    if (!entity.isInTransition) this.#transitions.push(entity);
    entity.isInTransition = true;
    entity.sharedSlot = -1;
  }
}

function isNotInTransition(entity: Entity): boolean {
  return !entity.isInTransition;
}
