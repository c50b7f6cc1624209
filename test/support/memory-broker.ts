/** A publish-subscribe service on virtual time. `isLost` decides for each message. */
export class MemoryBroker {
  /** By channel: the messages. */
  published = new Map();
  now = 0;
  ticks = 0;
  relays = [];
  #queue = [];
  #clients = [];

  constructor(isLost = () => false) {
    this.isLost = isLost;
  }

  attach(origin, relays) {
    this.#connect((broker) => origin.useBroker(broker));
    for (const [id, relay] of Object.entries(relays))
      this.#connect((broker) => relay.useBroker(id, broker, 1));
    this.relays = Object.values(relays);
  }

  run(world, ticks, each = () => {}) {
    for (let i = 0; i < ticks; i++) {
      if (this.ticks % 5 === 0) for (const relay of this.relays) relay.sendStatus();
      each(++this.ticks);
      world.flush(this.now);
      while (this.#queue.length > 0) this.#queue.shift()();
      this.now += 50;
    }
  }

  #connect(use) {
    const channels = new Set();
    const link = use({
      clock: () => this.now,
      publish: (channel, message) => {
        this.published.set(channel, [...(this.published.get(channel) ?? []), message]);
        this.#queue.push(() => {
          for (const client of this.#clients)
            if (client.channels.has(channel) && !this.isLost()) client.link.receive(message);
        });
      },
      subscribe: (names, onSubscribed) =>
        this.#queue.push(() => {
          for (const name of names) channels.add(name);
          onSubscribed();
        }),
      unsubscribe: (names) => this.#queue.push(() => names.map((name) => channels.delete(name))),
    });
    this.#clients.push({ link, channels: channels.add(link.channel) });
  }
}
