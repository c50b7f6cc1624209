import { hasMask } from '../../interest/audience.js';
import type { Relevance, Sight } from '../../interest/relevance.js';
import type { Topics } from '../../interest/topics.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { GameEvent } from '../../wire/record-types.js';
import { type EventBatch, queuedSize } from '../clients/event-backlog.js';
import type { Settings } from '../settings.js';
import type { Entity, EntityTopic } from '../store/entity.js';
import type { TickChanges } from '../store/entity-store.js';
import { ActiveTopics } from './active-topics.js';

interface EventLists {
  /** The events that every subscriber gets, and through no other topic; with the sum of their `queuedSize`. */
  readonly shared: GameEvent[];
  sharedSize: number;
  /** The events that are checked for each viewer. */
  readonly individual: GameEvent[];
}

/** A tick's events, by topic. */
export class TopicEvents {
  readonly active: ActiveTopics;
  readonly #relevance: Relevance;
  readonly #lastTier: number;
  /** The lists of events, by slot and tier. */
  readonly #lists = new Map<number, EventLists>();
  #tick = 0;
  #elapsedMs = 0;
  /** When the first of the tick's events expires. */
  #expiryMs = Infinity;

  constructor(settings: Settings, topics: Topics<Entity>) {
    this.active = new ActiveTopics(settings, topics);
    this.#relevance = settings.relevance;
    this.#lastTier = settings.tiers.last;
  }

  sort({ tick, elapsedMs, events }: TickChanges): void {
    this.#tick = tick;
    this.#elapsedMs = elapsedMs;
    this.#expiryMs = Infinity;
    this.#lists.clear();
    this.active.clear();
    for (const { event, topics } of events) {
      const { audiences, audienceBefore } = event;
      this.#expiryMs = Math.min(this.#expiryMs, event.expiryMs);
      if (topics.length === 1 && !hasMask(audiences[0]) && !audienceBefore) {
        const lists = this.#listsOf(topics[0]);
        lists.shared.push(event);
        lists.sharedSize += queuedSize(event);
      } else for (const topic of topics) this.#listsOf(topic).individual.push(event);
    }
    this.active.seal();
  }

  /** A viewer's events; undefined if it has none. `privateTopics` are those of its own that matter in this tick. */
  batchFor(
    interest: Interest<Entity>,
    before: Sight | undefined,
    privateTopics: readonly EntityTopic[],
  ): EventBatch | undefined {
    if (this.#lists.size === 0) return undefined;
    const lists: GameEvent[][] = [];
    let size = 0;
    let picked: Set<GameEvent> | undefined;
    const slots = this.active.slotsSeenFrom(interest);
    for (const slot of privateTopics.length > 0
      ? slots.concat(privateTopics.map((topic) => topic.slot))
      : slots) {
      const found = this.#lists.get(slot);
      if (!found) continue;
      if (found.shared.length > 0) lists.push(found.shared);
      size += found.sharedSize;
      for (const event of found.individual) {
        if (!this.#isFor(event, interest, before) || picked?.has(event)) continue;
        picked = (picked ?? new Set()).add(event);
        size += queuedSize(event);
      }
    }
    if (picked) lists.push([...picked]);
    if (size === 0) return undefined;
    return { tick: this.#tick, elapsedMs: this.#elapsedMs, expiryMs: this.#expiryMs, lists, size };
  }

  #isFor(
    { audiences, audienceBefore }: GameEvent,
    sight: Sight,
    before: Sight | undefined,
  ): boolean {
    const relevance = this.#relevance;
    if (audienceBefore && !(before && relevance.tierOf(before, audienceBefore) < Infinity))
      return false;
    for (const audience of audiences) if (relevance.tierOf(sight, audience) < Infinity) return true;
    return false;
  }

  #listsOf(topic: EntityTopic): EventLists {
    const known = this.#lists.get(topic.slot);
    if (known) return known;
    const lists: EventLists = { shared: [], sharedSize: 0, individual: [] };
    for (let tier = 0; tier <= this.#lastTier; tier++) this.#lists.set(topic.slot + tier, lists);
    this.active.add(topic.slot);
    return lists;
  }
}
