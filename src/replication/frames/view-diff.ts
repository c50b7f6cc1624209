import type { Relevance } from '../../interest/relevance.js';
import type { Topics } from '../../interest/topics.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { Settings } from '../settings.js';
import type { Entity, EntityTopic } from '../store/entity.js';
import type { EncodedUpdates } from './encoded-updates.js';
import type { ViewerGroup } from './viewer-groups.js';

/** Is told what has changed in a view. An entity may get an update and then a leave, and otherwise comes once. A family comes together, parents first. */
export interface ViewListener {
  enter(entity: Entity): void;
  /** The viewer holds the state of `sinceTick` or a later one. */
  update(entity: Entity, sinceTick: number): void;
  /** `hasLastState` says that the entity was removed while the viewer could see it. */
  leave(entity: Entity, hasLastState: boolean): void;
  /** The viewer also gets the shared updates of these slots. */
  sharedUpdates(slots: readonly number[]): void;
}

/** Works out what a tick changes in a view: by whole topics where it can, and entity by entity where it must. */
export class ViewDiff {
  readonly #topics: Topics<Entity>;
  readonly #updates: EncodedUpdates;
  readonly #relevance: Relevance;
  readonly #isUnlimited: boolean;
  #visit = 0;

  constructor(settings: Settings, topics: Topics<Entity>, updates: EncodedUpdates) {
    this.#topics = topics;
    this.#updates = updates;
    this.#relevance = settings.relevance;
    this.#isUnlimited = settings.tiers.isUnlimited;
  }

  /** Visits everything in view, as enters. */
  visitAll({ interest, privateTopics }: ViewerGroup, listener: ViewListener): void {
    this.#visit++;
    for (const topic of this.#spatialTopics(interest).concat(privateTopics)) {
      for (const entity of topic.members) {
        if (entity.lastVisit === this.#visit) continue;
        if (entity.family === undefined) this.#enterIfSeen(entity, interest, listener);
        else
          for (const member of entity.family.members) this.#enterIfSeen(member, interest, listener);
      }
    }
  }

  /** Visits what has changed, for viewers who have been told of the last tick. */
  visitChanges(group: ViewerGroup, listener: ViewListener): void {
    this.#visit++;
    const { interest, before, privateTopics, slowedFollowed } = group;
    if (interest !== before)
      this.#visitSlots(this.#visitChangedTopics(group, listener), group, listener);
    else {
      this.#visitSlots(this.#updates.active.slotsSeenFrom(interest), group, listener);
      if (privateTopics.length > 0) this.#visitSlots(privateTopics.map(slotOf), group, listener);
    }
    if (slowedFollowed !== undefined) this.#visitEntity(slowedFollowed, group, listener);
  }

  #enterIfSeen(entity: Entity, interest: Interest<Entity>, listener: ViewListener): void {
    entity.lastVisit = this.#visit;
    if (this.#isInView(entity, interest)) listener.enter(entity);
  }

  #isInView({ isRemoved, audience }: Entity, interest: Interest<Entity>): boolean {
    return !isRemoved && this.#relevance.tierOf(interest, audience) < Infinity;
  }

  /** Visits the changes in topics that a viewer sees as it did before. */
  #visitSlots(slots: readonly number[], group: ViewerGroup, listener: ViewListener): void {
    const { individual } = this.#updates;
    for (let i = 0; i < slots.length; i++) {
      const entities = individual[slots[i]];
      if (entities === undefined) continue;
      for (let j = 0; j < entities.length; j++) this.#visitEntity(entities[j], group, listener);
    }
    listener.sharedUpdates(slots);
  }

  /** The global topic and the tiles that a viewer sees. */
  #spatialTopics({ viewpoint, place }: Interest<Entity>): readonly EntityTopic[] {
    return this.#isUnlimited && place
      ? [this.#topics.global, ...this.#topics.tiles.inSpace(place.space)]
      : viewpoint.topics;
  }

  /**
   * For viewers whose interest has changed: goes through the members of the topics that they see
   * differently than before. Returns slot plus tier of the topics that they see as before.
   */
  #visitChangedTopics(group: ViewerGroup, listener: ViewListener): number[] {
    const { interest, before = interest } = group;
    const hasSameMask = interest.mask === before.mask;
    const hasOnlyMoved =
      hasSameMask && interest.place && before.place && interest.place.space === before.place.space;
    const lists = hasOnlyMoved
      ? [interest.viewpoint.topics, before.viewpoint.topics]
      : [this.#spatialTopics(interest), this.#spatialTopics(before)];
    if (hasOnlyMoved && this.#isUnlimited)
      lists.push(this.#updates.active.tilesIn(before.place?.space));
    lists.push(group.privateTopics, group.privateTopicsBefore);

    const slots: number[] = [];
    for (const topics of lists) {
      for (const topic of topics) {
        if (!this.#isFirstVisit(topic)) continue;
        const tier = this.#relevance.tierOfTopic(interest, topic);
        const isSameTier = tier === this.#relevance.tierOfTopic(before, topic);
        if (isSameTier && tier < Infinity) slots.push(topic.slot + tier);
        if (isSameTier && hasSameMask) continue;
        for (const entity of topic.members) this.#visitEntity(entity, group, listener);
        const changed = this.#updates.individual[topic.slot];
        if (changed) for (const entity of changed) this.#visitEntity(entity, group, listener);
      }
    }
    return slots;
  }

  #visitEntity(entity: Entity, group: ViewerGroup, listener: ViewListener): void {
    if (!this.#isFirstVisit(entity)) return;
    if (entity.family === undefined) {
      this.#compare(
        entity,
        group,
        listener,
        entity.sentTier < 0 && this.#isOwnAndSlowed(entity, group),
      );
      return;
    }
    const { members } = entity.family;
    // A member that enters has its latest state, so the others cannot wait for their turn either.
    const isHurried =
      this.#isOwnAndSlowed(entity, group) || members.some((member) => this.#enters(member, group));
    for (const member of members) {
      member.lastVisit = this.#visit;
      this.#compare(member, group, listener, isHurried);
    }
  }

  #enters(entity: Entity, { interest, before = interest }: ViewerGroup): boolean {
    return (
      interest !== before &&
      this.#isInView(entity, interest) &&
      this.#relevance.tierOf(before, entity.audienceBefore) === Infinity
    );
  }

  /** Compares how a viewer sees an entity now with how it saw it before. One that `isHurried` is due in any tier. */
  #compare(entity: Entity, group: ViewerGroup, listener: ViewListener, isHurried: boolean): void {
    const { interest, before = interest } = group;
    const tier = this.#relevance.tierOf(interest, entity.audience);
    const isAsBefore = interest === before && !entity.isInTransition;
    const tierBefore = isAsBefore ? tier : this.#relevance.tierOf(before, entity.audienceBefore);
    const isInView = tier < Infinity && !entity.isRemoved;
    if (tierBefore === Infinity) {
      if (isInView) listener.enter(entity);
      return;
    }
    if (tier < Infinity && tierBefore > entity.sentTierBefore) {
      // One who comes nearer cannot wait for its new tier's turn, whose delta would not reach back far enough.
      const isDue = tier <= entity.sentTier || tier < tierBefore || isHurried;
      if (isDue && !this.#isShared(entity, interest, before))
        listener.update(entity, entity.heldTick(tierBefore));
    }
    if (!isInView) listener.leave(entity, tier < Infinity);
  }

  /** The budget slows everything but what a viewer owns or follows, and the families of those. */
  #isOwnAndSlowed(entity: Entity, { interest, slowedFollowed }: ViewerGroup): boolean {
    if (!entity.isFamilySlowedIn(this.#updates.tick)) return false;
    return (entity.family?.members ?? [entity]).some(
      (member) => member === slowedFollowed || member.audience.owner === interest.viewer,
    );
  }

  /** Whether the viewer gets the entity's update among the shared ones of its first topic. */
  #isShared(entity: Entity, interest: Interest<Entity>, before: Interest<Entity>): boolean {
    if (entity.sharedSlot < 0) return false;
    const tier = this.#relevance.tierOfTopic(interest, entity.topics[0]);
    return (
      tier > entity.sentTierBefore &&
      tier <= entity.sentTier &&
      (interest === before || tier === this.#relevance.tierOfTopic(before, entity.topics[0]))
    );
  }

  #isFirstVisit(item: Entity | EntityTopic): boolean {
    if (item.lastVisit === this.#visit) return false;
    item.lastVisit = this.#visit;
    return true;
  }
}

function slotOf({ slot }: EntityTopic): number {
  return slot;
}
