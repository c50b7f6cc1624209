import type { Relevance } from '../interest/relevance.js';
import type { Topics } from '../interest/topics.js';
import type { Interest } from '../interest/viewpoints.js';
import {
  type EventHistory,
  writeEnd,
  writeEnter,
  writeEvent,
  writeHeader,
  writeLeave,
  writeUpdate,
} from '../wire/frames.js';
import type { GameEvent } from '../wire/records.js';
import { Writer } from '../wire/writer.js';
import { EncodedUpdates } from './encoded-updates.js';
import type { Entity, EntityTopic } from './entity.js';
import type { TickChanges } from './entity-store.js';
import { eventsOf } from './event-backlog.js';
import { type FrameBuffer, SharedFrameBuffers } from './frame-buffers.js';
import type { Settings } from './settings.js';
import type { AssembledFrame, ViewerGroup } from './viewer-groups.js';

const NO_FRAME: AssembledFrame = { bytes: undefined, updateBytes: 0, changesView: false };
const NO_EVENTS: readonly GameEvent[] = [];

/** Makes frames: by copying each topic's shared updates, and by a look at each entity where that will not do. */
export class FrameAssembler {
  readonly updates: EncodedUpdates;
  readonly #topics: Topics<Entity>;
  readonly #relevance: Relevance;
  readonly #isUnlimited: boolean;
  /** The shared updates, followed by the frame that is being made. */
  readonly #writer = new Writer();
  readonly #buffers = new SharedFrameBuffers();
  #tick = 0;
  #frameCount = 0;
  #updateBytes = 0;
  #changesView = false;

  constructor(settings: Settings, topics: Topics<Entity>) {
    this.updates = new EncodedUpdates(settings, topics);
    this.#topics = topics;
    this.#relevance = settings.relevance;
    this.#isUnlimited = settings.tiers.isUnlimited;
  }

  beginTick(changes: TickChanges): void {
    this.#tick = changes.tick;
    this.#buffers.clear();
    this.updates.encode(changes, this.#writer);
  }

  /** What has changed for viewers who are up to date with the last tick, and had their last frame `gap` ticks ago. `ownBuffer` is for a single viewer. */
  changes(group: ViewerGroup, gap: number, ownBuffer?: FrameBuffer): AssembledFrame {
    const { interest, before = interest, privateTopics } = group;
    const start = this.#begin(gap, undefined);
    const headerEnd = this.#writer.length;
    const slots =
      interest === before
        ? this.updates.active.slotsSeenFrom(interest, privateTopics)
        : this.#writeChangedTopics(group, before);
    this.#writeSlots(slots, interest, before);
    if (this.#writer.length === headerEnd && !group.events) {
      this.#writer.length = start;
      return NO_FRAME;
    }
    return this.#finish(start, group, group.events ? eventsOf(group.events) : NO_EVENTS, ownBuffer);
  }

  /** Everything in view, and the events of this tick and earlier ones. */
  snapshot(
    group: ViewerGroup,
    history: EventHistory,
    events: readonly GameEvent[],
  ): AssembledFrame {
    const { interest, privateTopics } = group;
    const start = this.#begin(0, history);
    for (const topic of this.#spatialTopics(interest).concat(privateTopics)) {
      for (const entity of topic.members) {
        if (entity.isRemoved || !this.#isFirstVisit(entity)) continue;
        if (this.#relevance.tierOf(interest, entity.audience) < Infinity)
          writeEnter(this.#writer, entity);
      }
    }
    return this.#finish(start, group, events, undefined);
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
  #writeChangedTopics(group: ViewerGroup, before: Interest<Entity>): number[] {
    const { interest } = group;
    const hasSameMask = interest.mask === before.mask;
    const hasOnlyMoved =
      hasSameMask && interest.place && before.place && interest.place.space === before.place.space;
    const lists = hasOnlyMoved
      ? [interest.viewpoint.topics, before.viewpoint.topics]
      : [this.#spatialTopics(interest), this.#spatialTopics(before)];
    if (hasOnlyMoved && this.#isUnlimited)
      lists.push(this.updates.active.tilesIn(before.place?.space));

    lists.push(group.privateTopics, group.privateTopicsBefore);

    const slots: number[] = [];
    for (const topics of lists) {
      for (const topic of topics) {
        if (!this.#isFirstVisit(topic)) continue;
        const tier = this.#relevance.tierOfTopic(interest, topic);
        const isSameTier = tier === this.#relevance.tierOfTopic(before, topic);
        if (isSameTier && tier < Infinity) slots.push(topic.slot + tier);
        if (isSameTier && hasSameMask) continue;
        for (const entity of topic.members) this.#writeEntity(entity, interest, before);
        const changed = this.updates.individual[topic.slot];
        if (changed) for (const entity of changed) this.#writeEntity(entity, interest, before);
      }
    }
    return slots;
  }

  /** Shared updates that lie next to each other are copied in one piece. */
  #writeSlots(
    slots: readonly number[],
    interest: Interest<Entity>,
    before: Interest<Entity>,
  ): void {
    const { starts, ends, individual } = this.updates;
    const writer = this.#writer;
    let from = 0;
    let until = 0;
    let copied = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const entities = individual[slot];
      if (entities !== undefined)
        for (const entity of entities) this.#writeEntity(entity, interest, before);
      if (starts[slot] === ends[slot]) continue;
      copied += ends[slot] - starts[slot];
      if (starts[slot] !== until) {
        if (from < until) writer.repeat(from, until);
        from = starts[slot];
      }
      until = ends[slot];
    }
    if (from < until) writer.repeat(from, until);
    this.#updateBytes += copied;
  }

  /** Writes what a viewer needs to know of an entity, given how it sees it now and how it saw it before. */
  #writeEntity(entity: Entity, interest: Interest<Entity>, before: Interest<Entity>): void {
    if (!this.#isFirstVisit(entity)) return;
    const writer = this.#writer;
    const tier = this.#relevance.tierOf(interest, entity.audience);
    const isAsBefore = interest === before && !entity.isInTransition;
    const tierBefore = isAsBefore ? tier : this.#relevance.tierOf(before, entity.audienceBefore);
    const isInView = tier < Infinity && !entity.isRemoved;
    this.#changesView ||= isInView !== tierBefore < Infinity;
    if (tierBefore === Infinity) {
      if (isInView) writeEnter(writer, entity);
      return;
    }
    if (
      tier <= entity.sentTier &&
      tierBefore > entity.sentTierBefore &&
      !this.#isCopied(entity, interest, before)
    ) {
      const start = writer.length;
      writeUpdate(writer, entity);
      this.#updateBytes += writer.length - start;
    }
    if (!isInView) writeLeave(writer, entity.handle);
  }

  /** Whether the frame gets the entity's update among the shared ones of its first topic. */
  #isCopied(entity: Entity, interest: Interest<Entity>, before: Interest<Entity>): boolean {
    if (entity.sharedSlot < 0) return false;
    const tier = this.#relevance.tierOfTopic(interest, entity.topics[0]);
    return (
      tier > entity.sentTierBefore &&
      tier <= entity.sentTier &&
      (interest === before || tier === this.#relevance.tierOfTopic(before, entity.topics[0]))
    );
  }

  #isFirstVisit(item: Entity | EntityTopic): boolean {
    if (item.lastFrame === this.#frameCount) return false;
    item.lastFrame = this.#frameCount;
    return true;
  }

  /** Returns where the frame starts in the writer. */
  #begin(gap: number, history: EventHistory | undefined): number {
    const start = this.#writer.length;
    this.#frameCount++;
    this.#updateBytes = 0;
    this.#changesView = history !== undefined;
    writeHeader(this.#writer, { tick: this.#tick, gap, history });
    return start;
  }

  #finish(
    start: number,
    group: ViewerGroup,
    events: readonly GameEvent[],
    ownBuffer: FrameBuffer | undefined,
  ): AssembledFrame {
    const writer = this.#writer;
    for (const { tick, bytes } of events) writeEvent(writer, this.#tick - tick, bytes);
    writeEnd(writer);
    const frame = writer.bytes.subarray(start, writer.length);
    writer.length = start;
    const changesView = this.#changesView;
    const hasReplay = events.length > 0 && events[0].tick < this.#tick;
    const isPrivate = hasReplay || group.privateTopics.length > 0;
    const buffer = !isPrivate
      ? this.#buffers.of(group.interest.place, group.mask)
      : changesView
        ? undefined
        : ownBuffer;
    return {
      bytes: buffer?.copy(frame) ?? frame.slice(),
      updateBytes: this.#updateBytes,
      changesView,
    };
  }
}
