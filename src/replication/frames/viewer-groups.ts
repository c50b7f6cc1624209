import type { Interest } from '../../interest/viewpoints.js';
import type { EventBatch } from '../clients/event-backlog.js';
import type { Entity, EntityTopic } from '../store/entity.js';
import type { EncodedUpdates } from './encoded-updates.js';
import type { TopicEvents } from './topic-events.js';

export interface AssembledFrame {
  /** Undefined if there is nothing to tell. */
  readonly bytes: Uint8Array | undefined;
  /** The part of it that is updates. */
  readonly updateBytes: number;
  /** Whether it has an enter or a leave, and is not in the connection's own buffer. That must then be renewed. */
  readonly changesView: boolean;
}

export const NO_FRAME: AssembledFrame = { bytes: undefined, updateBytes: 0, changesView: false };

const NO_TOPICS: readonly EntityTopic[] = [];

/** Viewers who are told the same in one tick, so that it is worked out once. */
export interface ViewerGroup {
  /** The interest of the group's first viewer, now and in the last tick. */
  readonly interest: Interest<Entity>;
  readonly before: Interest<Entity> | undefined;
  readonly mask: number;
  /** The viewers' private topics that matter in this tick. */
  readonly privateTopics: readonly EntityTopic[];
  /** The private topics that they had in the last tick, and that matter in this one. */
  readonly privateTopicsBefore: readonly EntityTopic[];
  /** Whether it is known to have only one viewer. */
  readonly isSingle: boolean;
  /** The entity that its single viewer follows, if the budget keeps this tick's change of that or of its family from others. */
  readonly slowedFollowed: Entity | undefined;
  readonly events: EventBatch | undefined;
  /** The frame for those whose last frame was in the tick before, as most viewers' was. */
  nextFrame: AssembledFrame | undefined;
  /** The others' frames differ in their headers and replays, which the key names. */
  otherFrames: Map<number | string, AssembledFrame> | undefined;
}

/** Sorts the viewers of one tick into groups. */
export class ViewerGroups {
  readonly #updates: EncodedUpdates;
  readonly #events: TopicEvents;
  /** The commonest kind of group, found without a key: nothing has moved, and nothing is private. */
  #byViewpoint: (ViewerGroup | undefined)[] = [];
  readonly #byKey = new Map<string, ViewerGroup>();

  constructor(updates: EncodedUpdates, events: TopicEvents) {
    this.#updates = updates;
    this.#events = events;
  }

  clear(viewpointCount: number): void {
    this.#byViewpoint = new Array(viewpointCount);
    this.#byKey.clear();
  }

  of(
    interest: Interest<Entity>,
    before: Interest<Entity> | undefined,
    needsSnapshot: boolean,
    slowedFollowed: Entity | undefined,
  ): ViewerGroup {
    const isSteady = interest === before && !needsSnapshot;
    const topics = this.#relevantTopics(interest, isSteady);
    if (isSteady && topics.length === 0 && slowedFollowed === undefined) {
      const index = interest.viewpointIndex;
      this.#byViewpoint[index] ??= this.#create(interest, before, topics, topics);
      if (this.#byViewpoint[index].mask === interest.mask) return this.#byViewpoint[index];
    }
    const topicsBefore = isSteady ? topics : this.#relevantTopics(before, false);
    if (slowedFollowed || topics.some(hasFewSubscribers))
      return this.#create(interest, before, topics, topicsBefore, true, slowedFollowed);
    const key = keyOf(interest, topics) + (isSteady ? '' : ` from ${keyOf(before, topicsBefore)}`);
    const group = this.#byKey.get(key) ?? this.#create(interest, before, topics, topicsBefore);
    this.#byKey.set(key, group);
    return group;
  }

  /** A steady viewer is told only of changes. Any other may also be told of members that have not changed. */
  #relevantTopics(
    interest: Interest<Entity> | undefined,
    isSteady: boolean,
  ): readonly EntityTopic[] {
    const updates = this.#updates.active;
    const events = this.#events.active;
    if (!interest || (isSteady && !updates.hasPrivate && !events.hasPrivate)) return NO_TOPICS;
    let relevant: EntityTopic[] | undefined;
    for (const topic of interest.privateTopics) {
      const isActive = updates.has(topic.slot) || events.has(topic.slot);
      if (!isActive && (isSteady || topic.members.size === 0)) continue;
      if (relevant) relevant.push(topic);
      else relevant = [topic];
    }
    return relevant ?? NO_TOPICS;
  }

  #create(
    interest: Interest<Entity>,
    before: Interest<Entity> | undefined,
    topics: readonly EntityTopic[],
    topicsBefore: readonly EntityTopic[],
    isSingle = false,
    slowedFollowed?: Entity,
  ): ViewerGroup {
    return {
      interest,
      before,
      mask: interest.mask,
      privateTopics: topics,
      privateTopicsBefore: topicsBefore,
      isSingle,
      slowedFollowed,
      events: this.#events.batchFor(interest, before, topics),
      nextFrame: undefined,
      otherFrames: undefined,
    };
  }
}

/** Whether a topic has too few subscribers for a search for a shared group to pay. */
function hasFewSubscribers({ holders }: EntityTopic): boolean {
  return holders <= 16;
}

function keyOf(interest: Interest<Entity> | undefined, topics: readonly EntityTopic[]): string {
  return `${interest?.viewpointIndex} ${interest?.mask} ${topics.map(({ slot }) => slot)}`;
}
