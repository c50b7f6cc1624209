import type { Broker } from '../transport.js';
import type { CompleteTick } from './inbox.js';

/** Keeps a relay subscribed to the broker's channels that the origin names. */
export class ChannelSubscriber {
  /** The last tick whose subscriptions the broker has confirmed. */
  confirmedTick = 0;
  readonly #broker: Broker;
  #channels = new Set<string>();

  constructor(broker: Broker) {
    this.#broker = broker;
  }

  /** A keyframe names all channels. */
  apply({ tick, isKeyframe, records }: CompleteTick): void {
    const channels = this.#channels;
    const wanted = new Map<string, boolean>();
    if (isKeyframe) for (const channel of channels) wanted.set(channel, false);
    for (const record of records)
      if (record.kind === 'subscription') wanted.set(record.channel, record.isWanted);
    const added = [...wanted.keys()].filter((channel) => wanted.get(channel));
    const dropped = [...wanted.keys()].filter(
      (channel) => !wanted.get(channel) && channels.delete(channel),
    );
    for (const channel of added) channels.add(channel);
    if (dropped.length > 0) this.#broker.unsubscribe(dropped);
    if (added.length === 0) return;
    this.#broker.subscribe(added, () => {
      if (channels === this.#channels) this.confirmedTick = Math.max(this.confirmedTick, tick);
    });
  }

  /** Starts afresh, when the origin's ticks so far have lost their meaning. */
  reset(): void {
    if (this.#channels.size > 0) this.#broker.unsubscribe([...this.#channels]);
    this.#channels = new Set();
    this.confirmedTick = 0;
  }
}
