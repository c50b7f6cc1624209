import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { Replicator } from '../../replication/replicator.js';
import type { Entity, EntityTopic } from '../../replication/store/entity.js';
import type { RecordWriter } from '../../wire/records.js';

/**
 * Sends one relay the entities that its viewers have come to see, or to see nearer: the relay may lack
 * them, or hold a state that thinning has left behind. The topics bring only what changes.
 */
export class CatchUp {
  readonly #replicator: Replicator;
  readonly #subscriptions: Subscriptions<Entity>;
  readonly #topics = new Set<EntityTopic>();

  /** `subscriptions` are those of the relay's viewers. */
  constructor(replicator: Replicator, subscriptions: Subscriptions<Entity>) {
    this.#replicator = replicator;
    this.#subscriptions = subscriptions;
  }

  /** Without `before`, the viewer is to get a snapshot. */
  note(interest: Interest<Entity>, before: Interest<Entity> | undefined): void {
    const { relevance } = this.#replicator.settings;
    const { topics, slots } = interest.viewpoint;
    const hasOnlyMoved =
      before?.place &&
      before.mask === interest.mask &&
      before.place.space === interest.place?.space;
    for (const [i, topic] of topics.entries()) {
      if (
        !hasOnlyMoved ||
        (topic.place && slots[i] - topic.slot < relevance.tierBetween(before.place, topic.place))
      )
        this.#topics.add(topic);
    }
    if (!hasOnlyMoved || interest.privateTopics !== before.privateTopics)
      for (const topic of interest.privateTopics) this.#topics.add(topic);
  }

  /** The subscriptions must have been settled. A keyframe's relay holds nothing. */
  write(records: RecordWriter, isKeyframe: boolean): void {
    const lastTier = this.#replicator.settings.tiers.last;
    const written = new Set<Entity>();
    const families = new Set<Entity['family']>();
    const put = (entity: Entity): void => {
      // An entity in transition is put on all its topics anyway.
      if (!entity.isInTransition && !written.has(entity)) records.put(entity);
      written.add(entity);
    };
    for (const topic of this.#topics) {
      // The loop comes to these too.
      if (topic.kind === 'space')
        for (const tile of this.#replicator.topics.tiles.inSpace(topic.name))
          this.#topics.add(tile);
      const tierBefore = isKeyframe ? Infinity : this.#subscriptions.nearestTierSeenBefore(topic);
      for (const entity of topic.members) {
        if (entity.sentTierBefore < tierBefore) put(entity);
        const { family } = entity;
        if (family === undefined || families.has(family)) continue;
        // The rest of its family must be as recent, whichever topics that is in.
        families.add(family);
        for (const member of family.members) if (member.sentTier < lastTier) put(member);
      }
    }
    this.#topics.clear();
  }
}
