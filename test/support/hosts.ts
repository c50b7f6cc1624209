import { describe } from 'vitest';
import { VirtualNet, Witness } from './virtual-net.js';

export const AT_ZERO = { at: { x: 0, y: 0 } };
export const bytes = (text) => Buffer.from(String(text));
export const ticksFrom = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, i) => String(first + i));

/** A game on virtual time, whose clients connect to the world itself, to its origin or to a relay. */
export class HostedGame extends VirtualNet {
  constructor(home, worldOptions) {
    super({ tileSize: 10, ...worldOptions }, {}, home === 'relay' ? ['relay'] : []);
    this.home = home;
    this.world.on('error', (error) => this.errors.push(error));
    this.run(3);
  }

  node(id) {
    return id === 'world' ? this.world : super.node(id);
  }

  addViewer(id, vantage = AT_ZERO) {
    return (this.home === 'world' ? this.world : this.origin).addViewer(id, vantage);
  }

  /** Connects a client, and waits until it has had its snapshot. */
  open(id, witness = new Witness()) {
    this.connect(this.home, id, witness);
    this.run(2);
    return witness;
  }

  /** Adds a viewer and its client. */
  join(id, vantage) {
    this.addViewer(id, vantage);
    return this.open(id);
  }

  /** Ticks with one event each, numbered on from the last. */
  emit(ticks, options) {
    this.run(ticks, () => {
      this.emitted = (this.emitted ?? 0) + 1;
      this.world.emitAt(0, 0, bytes(this.emitted), options);
    });
  }
}

/** Runs the same tests at each kind of home. They get a function that starts a game. */
export function atEachHome(title, tests) {
  describe.each(['world', 'origin', 'relay'])(`${title}, at the %s`, (home) =>
    tests((worldOptions) => new HostedGame(home, worldOptions), home),
  );
}
