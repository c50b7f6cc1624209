import { type Audience, NOBODY } from '../../interest/audience.js';
import { MIDDLE_CELL } from '../../interest/cells.js';
import type { Topic } from '../../interest/topics.js';
import type { Family } from './family.js';
import { VersionedState } from './versioned-state.js';

export type EntityTopic = Topic<Entity>;

const NO_TOPICS: readonly EntityTopic[] = [];

/** An entity as it is replicated, in a world or at a relay. The fields named "before" are as of the last tick. */
export class Entity extends VersionedState {
  /** The number that stands for the id on the wire. */
  readonly handle: number;
  // The fields that each update reads come first, so that they share the processor's cache lines.
  /**
   * The slot of its first topic, if all subscribers of that topic see it now and saw it before, and its family too, so that
   * they can share one encoding of its updates. Otherwise −1.
   */
  sharedSlot = -1;
  /** Whether it has any topic but that of `sharedSlot`. */
  hasIndividualUpdates = false;
  /** Whether it has been added, been removed or got another audience or family in this tick. */
  isInTransition = false;
  isRemoved = false;
  /** The number of the last walk over a view that came to it, so that none deals with it twice. */
  lastVisit = 0;
  /** Undefined if it has neither a parent nor a child. */
  family: Family<Entity> | undefined;
  audience: Audience = NOBODY;
  audienceBefore: Audience = NOBODY;
  readonly idBytes: Uint8Array;
  /** The topics of its audience. */
  topics = NO_TOPICS;
  topicsBefore = NO_TOPICS;
  /** The handle of its family's root, or 0; and how many ancestors it has. */
  rootHandle = 0;
  depth = 0;
  /** Its index in the last `SendQueue` that had it, and in the `UpdateCache`. Each checks that the index is its own. */
  queueItem = 0;
  cacheIndex = 0;
  /** Its weight under a cap. */
  priority = 1;
  priorityTick = 0;
  /** Where within its tile it is, and the tick in which that last changed. */
  cell = MIDDLE_CELL;
  cellTick = 0;

  constructor(handle: number, idBytes: Uint8Array) {
    super();
    this.handle = handle;
    this.idBytes = idBytes;
  }

  /** The topics of the entity's owner, and of the owners in its family. */
  get ownerTopics(): EntityTopic[] {
    return this.topics.filter(({ kind }) => kind === 'viewer');
  }

  /** Sets `sharedSlot`, and what follows from it. */
  shareUpdates(isShared: boolean): void {
    this.sharedSlot = isShared ? (this.topics[0]?.slot ?? -1) : -1;
    this.hasIndividualUpdates = this.topics.length > Number(this.sharedSlot >= 0);
  }

  /** Whether it has changed in a tick, and the budget keeps that even from the nearest tier. */
  isSlowedIn(tick: number): boolean {
    return this.sentTier < 0 && this.changedTick === tick;
  }

  /** Whether the entity or any other member of its family is slowed in a tick. */
  isFamilySlowedIn(tick: number): boolean {
    return this.family?.members.some((member) => member.isSlowedIn(tick)) ?? this.isSlowedIn(tick);
  }

  /** Whether all tiers get its update in this tick, and can share one delta. */
  isUnthinned(lastTier: number): boolean {
    return this.sentTierBefore < 0 && this.sentTier === lastTier && this.areTiersAlike;
  }
}
