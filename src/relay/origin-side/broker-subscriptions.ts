import type { Tiers } from '../../filter/tiers.js';
import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Entity, EntityTopic } from '../../replication/store/entity.js';
import type { RecordWriter } from '../../wire/records.js';
import { topicChannel } from '../channels.js';

/** Tells one relay which of the broker's channels to subscribe to, and knows which it has confirmed. */
export class BrokerSubscriptions {
  /** The last tick whose subscriptions the relay has confirmed. */
  confirmedTick = 0;
  readonly #subscriptions: Subscriptions<Entity>;
  readonly #lastTileTier: number;
  /** By topic: the nearest tier subscribed to, and the tick in which that last came nearer. */
  readonly #held = new Map<EntityTopic, { readonly tier: number; readonly sinceTick: number }>();

  constructor(subscriptions: Subscriptions<Entity>, tiers: Tiers) {
    this.#subscriptions = subscriptions;
    this.#lastTileTier = tiers.last - Number(tiers.isUnlimited);
  }

  /** Whether what is published for a topic reaches the relay. Until then it must be sent to the relay itself. */
  isSubscribed(topic: EntityTopic): boolean {
    return (this.#held.get(topic)?.sinceTick ?? Infinity) <= this.confirmedTick;
  }

  /** A keyframe names every channel anew. */
  write(records: RecordWriter, tick: number, isKeyframe: boolean): void {
    if (isKeyframe) this.#held.clear();
    const subscriptions = this.#subscriptions;
    for (const topic of isKeyframe ? subscriptions.topics() : subscriptions.tiersBefore.keys()) {
      // Only one relay ever needs a viewer's own topic, so a channel would save nothing.
      if (topic.kind === 'viewer') continue;
      const { tier: before = Infinity, sinceTick = tick } = this.#held.get(topic) ?? {};
      const tier = subscriptions.nearestTier(topic);
      const nearest = Math.min(tier, before);
      if (tier === before) continue;
      const last = topic.kind === 'tile' ? this.#lastTileTier : nearest;
      for (let i = nearest; i <= last && i < Math.max(tier, before); i++)
        records.subscription(topicChannel(topic, i), tier < before);
      if (tier === Infinity) this.#held.delete(topic);
      else this.#held.set(topic, { tier, sinceTick: tier < before ? tick : sinceTick });
    }
  }
}
