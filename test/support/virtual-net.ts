// An origin, its relays and their clients on virtual time. Each link keeps its own order, and no other.
import { Network, Origin, Relay, View, World } from '../../src/index.js';

const TICK_MS = 50;

/** A client that notes everything it is told, tick by tick. */
export class Witness {
  view = new View();
  events = [];
  /** By tick: what its listeners heard. */
  byTick = new Map();
  /** All that its listeners heard, in order. */
  log = [];
  losses = 0;
  closed = [];
  #heard = [];

  constructor() {
    const text = (bytes) => Buffer.from(bytes).toString();
    for (const name of ['enter', 'update', 'leave'])
      this.view.on(name, (id, state) => this.#heard.push(`${name} ${id} ${state && text(state)}`));
    this.view.on('event', (bytes) => this.events.push(text(bytes)));
    this.view.on('event', (bytes) => this.log.push(`event ${text(bytes)}`));
    for (const name of ['enter', 'update', 'leave'])
      this.view.on(name, (...args) => this.log.push([name, ...args.map(text)].join(' ')));
    this.view.on('lost', () => this.losses++);
  }

  get entities() {
    return new Map(
      [...this.view.entities].map(([id, state]) => [id, Buffer.from(state).toString()]),
    );
  }

  receive(frame, tick) {
    const before = this.events.length;
    this.view.receive(frame);
    const heard = [...this.#heard.splice(0).sort(), ...this.events.slice(before)];
    if (heard.length > 0) this.byTick.set(tick, heard);
  }
}

/** Relays on a line, so that the cheapest trees are chains. */
export function lineOf(relays) {
  const ids = ['origin', ...relays];
  return Network.fromMatrix(
    ids,
    ids.map((_, i) => ids.map((_, j) => 10 * Math.abs(i - j) + 1)),
  );
}

export class VirtualNet {
  now = 0;
  relays = new Map();
  errors = [];
  /** By `from>to`: the messages sent. */
  sent = new Map();
  #queue = [];
  #wires = new Map();

  /** `delay` gives each message's time on its link. */
  constructor(worldOptions, originOptions, relays, delay = () => 5) {
    this.delay = delay;
    this.startOrigin(worldOptions, originOptions);
    for (const id of relays) this.startRelay(id);
  }

  startOrigin(worldOptions, originOptions) {
    this.world = new World(worldOptions);
    this.origin = new Origin(this.world, originOptions).on('error', (error) =>
      this.errors.push(error),
    );
    for (const id of this.relays.keys()) this.link('origin', id);
  }

  startRelay(id) {
    this.kill(id);
    this.relays.set(
      id,
      new Relay().on('error', (error) => this.errors.push(error)),
    );
    for (const other of ['origin', ...this.relays.keys()]) if (other !== id) this.link(other, id);
  }

  kill(id) {
    for (const other of ['origin', ...this.relays.keys()]) this.cut(other, id);
    this.relays.delete(id);
  }

  node(id) {
    return id === 'origin' ? this.origin : this.relays.get(id);
  }

  wire(a, b) {
    return this.#wires.get([a, b].sort().join());
  }

  /** Unless it `closesOld`, the ends learn only from this link that their last one is gone. */
  link(a, b, closesOld = true) {
    if (closesOld) this.cut(a, b);
    if (!this.node(a) || !this.node(b)) return;
    const wire = { ends: {}, closed: [], held: undefined };
    this.#wires.set([a, b].sort().join(), wire);
    for (const [from, to] of [
      [a, b],
      [b, a],
    ]) {
      let last = 0;
      const send = (message) => {
        const key = `${from}>${to}`;
        this.sent
          .set(key, this.sent.get(key) ?? [])
          .get(key)
          .push(message);
        last = Math.max(last, this.now + this.delay(from, to, message));
        const arrive = () => wire.ends[to].receive(message);
        this.#queue.push({ at: last, run: () => (wire.held ? wire.held.push(arrive) : arrive()) });
      };
      wire.ends[from] = this.node(from).link(to, {
        send,
        clock: this.clock,
        onClose: (reason) => wire.closed.push(reason),
      });
    }
  }

  /** What is on its way is lost. */
  cut(a, b) {
    for (const end of Object.values(this.wire(a, b)?.ends ?? {})) end.close();
    this.#wires.delete([a, b].sort().join());
  }

  /** Nothing arrives, and neither end is told. */
  stall(a, b) {
    const wire = this.wire(a, b);
    if (wire) wire.held ??= [];
  }

  unstall(a, b) {
    const wire = this.wire(a, b);
    const held = wire?.held ?? [];
    if (wire) wire.held = undefined;
    for (const arrive of held) arrive();
  }

  connect(home, id, witness = new Witness()) {
    const node = this.node(home);
    witness.client?.close();
    witness.home = home;
    witness.client = node.connect(id, {
      send: (frame) =>
        witness.receive(frame, node instanceof Relay ? node.stats().tick : this.ticks),
      onClose: (reason) => {
        witness.closed.push(reason);
        witness.home = undefined;
      },
    });
    return witness;
  }

  ticks = 0;

  run(ticks = 1, each = () => {}) {
    for (let i = 0; i < ticks; i++) {
      each(++this.ticks);
      this.world.flush(this.now);
      this.wait(TICK_MS);
    }
  }

  wait(ms) {
    const until = this.now + ms;
    for (;;) {
      const [next] = this.#queue.sort((a, b) => a.at - b.at);
      if (!next || next.at > until) break;
      this.now = this.#queue.shift().at;
      next.run();
    }
    this.now = until;
  }
}
