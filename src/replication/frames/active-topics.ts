import type { Place, Space } from '../../interest/audience.js';
import { type Topics, withRoom } from '../../interest/topics.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { Settings } from '../settings.js';
import type { Entity, EntityTopic } from '../store/entity.js';

const NO_TOPICS: readonly EntityTopic[] = [];

/** The set of topics in which something happens in a tick. Its costs go by its size, not by the world's. */
export class ActiveTopics {
  /** The slots of the active topics, as of `seal`: the tiles of each row are together and in order. */
  slots: number[] = [];
  /** Whether it has a channel or a viewer's own topic, as of `seal`. */
  hasPrivate = false;
  readonly #settings: Settings;
  readonly #topics: Topics<Entity>;
  /** Counts the ticks. By slot: the last in which the topic was active. */
  #round = 1;
  #lastRounds = new Int32Array(0);
  /** The slots that were not active in the last tick. */
  #newSlots: number[] = [];
  /** Made when it is first needed in a tick. */
  #tilesBySpace: Map<Space, EntityTopic[]> | undefined;

  constructor(settings: Settings, topics: Topics<Entity>) {
    this.#settings = settings;
    this.#topics = topics;
  }

  /** Empties it, and makes room for every topic that is open now. */
  clear(): void {
    this.#round++;
    this.#lastRounds = withRoom(this.#lastRounds, this.#topics.bySlot.length);
    this.#newSlots = [];
    this.#tilesBySpace = undefined;
  }

  has(slot: number): boolean {
    return this.#lastRounds[slot] === this.#round;
  }

  add(slot: number): void {
    if (this.#lastRounds[slot] < this.#round - 1) this.#newSlots.push(slot);
    this.#lastRounds[slot] = this.#round;
  }

  /** To be called after the last `add`. */
  seal(): void {
    const { ranks } = this.#topics;
    // The last tick's order is nearly right, which the built-in sort makes use of.
    this.slots = this.slots
      .filter((slot) => this.has(slot))
      .concat(this.#newSlots)
      .sort((a, b) => (ranks[a] < ranks[b] ? -1 : 1));
    this.hasPrivate = this.slots.length > 0 && ranks[this.slots[0]] === 0;
  }

  tilesIn(space: Space): readonly EntityTopic[] {
    if (!this.#tilesBySpace) {
      this.#tilesBySpace = new Map();
      for (const slot of this.slots) {
        const tile = this.#topics.bySlot[slot];
        if (!tile.place) continue;
        const tiles = this.#tilesBySpace.get(tile.place.space);
        if (tiles) tiles.push(tile);
        else this.#tilesBySpace.set(tile.place.space, [tile]);
      }
    }
    return this.#tilesBySpace.get(space) ?? NO_TOPICS;
  }

  /**
   * Slot plus tier of each active topic that is seen from a viewer's place, and perhaps of others that
   * are: of the topics in its range and the active ones, the shorter list is gone through.
   */
  slotsSeenFrom({ place, slots }: Interest<Entity>): readonly number[] {
    const scansActive = this.#settings.tiers.isUnlimited || this.slots.length < slots.length;
    return scansActive && place ? this.#activeSlotsSeenFrom(place) : slots;
  }

  #activeSlotsSeenFrom(place: Place): number[] {
    const seen = [this.#topics.global.slot];
    for (const tile of this.tilesIn(place.space)) {
      const tier = this.#settings.relevance.tierBetween(place, tile.place);
      if (tier < Infinity) seen.push(tile.slot + tier);
    }
    return seen;
  }
}
