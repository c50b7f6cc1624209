import { type Audience, NOBODY } from '../interest/audience.js';
import type { Topic } from '../interest/topics.js';

export type EntityTopic = Topic<Entity>;

const NO_TOPICS: readonly EntityTopic[] = [];
const NO_BYTES = new Uint8Array(0);

/** An entity as it is replicated, in a world or at a relay. The fields named "before" are as of the last tick. */
export class Entity {
  /** The number that stands for the id on the wire. */
  readonly handle: number;
  readonly idBytes: Uint8Array;
  state: Uint8Array = NO_BYTES;
  /** The tiers up to this one have the present state; −1 if none has. */
  sentTier = -1;
  sentTierBefore = -1;
  audience: Audience = NOBODY;
  audienceBefore: Audience = NOBODY;
  /** The topics of its audience. */
  topics = NO_TOPICS;
  topicsBefore = NO_TOPICS;
  /** Whether it has been added, been removed or got another audience in this tick. */
  isInTransition = false;
  isRemoved = false;
  /**
   * The slot of its first topic, if all subscribers of that topic see it now and saw it before, so that
   * they can share one encoding of its updates. Otherwise −1.
   */
  sharedSlot = -1;
  /** Whether it has any topic but that of `sharedSlot`. */
  hasIndividualUpdates = false;
  /** The number of the last frame that dealt with it, so that no frame does so twice. */
  lastFrame = 0;

  constructor(handle: number, idBytes: Uint8Array) {
    this.handle = handle;
    this.idBytes = idBytes;
  }

  /** Copies a state, and says whether it is another than before. */
  assign(state: Uint8Array): boolean {
    const own = this.state;
    if (own.length !== state.length) {
      this.state = new Uint8Array(state);
      return true;
    }
    let difference = 0;
    for (let i = 0; i < own.length; i++) {
      difference |= own[i] ^ state[i];
      own[i] = state[i];
    }
    return difference !== 0;
  }
}
