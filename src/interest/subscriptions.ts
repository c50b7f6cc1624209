import type { Rings } from './relevance.js';
import { type Topic, type Topics, withRoom } from './topics.js';
import type { Interest, TileCounter, Viewpoint, Viewpoints } from './viewpoints.js';

/**
 * Counts how many of a set of viewers subscribe to each topic, and in which tier. A world has one for
 * all its viewers, and an origin one more for the viewers at each relay.
 */
export class Subscriptions<Member> implements TileCounter<Member> {
  /** The topics whose nearest tier may have changed in this tick, each with the one that it had before. */
  readonly tiersBefore = new Map<Topic<Member>, number>();
  readonly #topics: Topics<Member>;
  readonly #viewpoints: Viewpoints<Member>;
  readonly #rings: Rings;
  /** The number of subscribers, by slot and tier. */
  #counts = new Int32Array(0);
  /** Viewers who have come to or gone from a viewpoint. A crowd is counted in one step, by `settle`. */
  readonly #unsettled = new Map<Viewpoint<Member>, number>();

  constructor(topics: Topics<Member>, viewpoints: Viewpoints<Member>, rings: Rings) {
    this.#topics = topics;
    this.#viewpoints = viewpoints;
    this.#rings = rings;
  }

  /** A viewer has come (no `before`), changed its interest, or gone (no `after`). */
  replace(before: Interest<Member> | undefined, after: Interest<Member> | undefined): void {
    const hasSameTopics = before?.privateTopics === after?.privateTopics;
    if (after) this.#count(after, 1, hasSameTopics);
    if (before) this.#count(before, -1, hasSameTopics);
  }

  /** Brings the counts of tiles up to date with all calls of `replace`. */
  settle(): void {
    for (const [viewpoint, by] of this.#unsettled) {
      if (by === 0) continue;
      const { topics, slots, viewers } = viewpoint;
      for (let i = 0; i < topics.length; i++) this.adjust(topics[i], slots[i] - topics[i].slot, by);
      const count = (viewers.get(this) ?? 0) + by;
      if (count > 0) viewers.set(this, count);
      else if (viewers.delete(this)) this.#viewpoints.markForSweep(viewpoint);
    }
    this.#unsettled.clear();
  }

  adjust(topic: Topic<Member>, tier: number, by: number): void {
    const counts = withRoom(this.#counts, this.#topics.bySlot.length);
    const count = counts[topic.slot + tier];
    if ((count === 0 || count + by === 0) && !this.tiersBefore.has(topic))
      this.tiersBefore.set(topic, this.nearestTier(topic));
    counts[topic.slot + tier] += by;
    this.#counts = counts;
  }

  /** False only if nobody sees the topic with a slot. It is quick, since it needs no visit to the topic. */
  mayHaveSubscriber(slot: number): boolean {
    const { last, isUnlimited } = this.#rings;
    for (let tier = last; tier >= 0; tier--) if (this.#counts[slot + tier] > 0) return true;
    return isUnlimited;
  }

  /** The topics that have a subscriber. */
  topics(): Topic<Member>[] {
    return this.#topics.all().filter((topic) => this.nearestTier(topic) < Infinity);
  }

  /** The nearest tier in which a topic has a subscriber; infinite if it has none. */
  nearestTier(topic: Topic<Member>): number {
    if (!topic.isOpen) return Infinity;
    for (let tier = 0; tier <= this.#rings.last; tier++)
      if (this.#counts[topic.slot + tier] > 0) return tier;
    return Infinity;
  }

  /** The nearest tier in which a topic is seen. A tile also counts as seen by those who see its whole space. */
  nearestTierSeen(topic: Topic<Member>): number {
    const space = this.#spaceOf(topic);
    return Math.min(this.nearestTier(topic), space ? this.nearestTier(space) : Infinity);
  }

  /** What `nearestTierSeen` was before this tick. */
  nearestTierSeenBefore(topic: Topic<Member>): number {
    const space = this.#spaceOf(topic);
    return Math.min(this.#tierBefore(topic), space ? this.#tierBefore(space) : Infinity);
  }

  /** How many viewers see a topic in the tiers from `nearest` to `farthest`. */
  viewersOf(topic: Topic<Member>, nearest = 0, farthest = this.#rings.last): number {
    const { last } = this.#rings;
    const space = farthest === last && nearest <= last ? this.#spaceOf(topic) : undefined;
    return space
      ? this.#sum(space, last, last) - this.#sum(topic, 0, nearest - 1)
      : this.#sum(topic, nearest, farthest);
  }

  #count({ viewpoint, privateTopics }: Interest<Member>, by: 1 | -1, isMove: boolean): void {
    this.#unsettled.set(viewpoint, (this.#unsettled.get(viewpoint) ?? 0) + by);
    if (isMove) return;
    for (const topic of privateTopics) {
      this.adjust(topic, 0, by);
      topic.holders += by;
      this.#topics.markForSweep(topic);
    }
  }

  #tierBefore(topic: Topic<Member>): number {
    return this.tiersBefore.get(topic) ?? this.nearestTier(topic);
  }

  #spaceOf({ place }: Topic<Member>): Topic<Member> | undefined {
    return this.#rings.isUnlimited && place ? this.#topics.findSpace(place.space) : undefined;
  }

  #sum({ slot }: Topic<Member>, nearest: number, farthest: number): number {
    if (slot >= this.#counts.length) return 0;
    let sum = 0;
    for (let tier = nearest; tier <= farthest; tier++) sum += this.#counts[slot + tier];
    return sum;
  }
}
