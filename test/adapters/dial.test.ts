// `dial` against `attach`, on sockets that exist only in memory and on fake time.
import { EventEmitter } from 'node:events';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { attach } from '../../src/adapters/ws/index.js';
import { dial } from '../../src/client/index.js';
import { AT_ZERO, bytes, ticksFrom } from '../support/hosts.js';
import { VirtualNet, Witness } from '../support/virtual-net.js';

beforeEach(() => {
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'],
  });
  onTestFinished(() => vi.useRealTimers());
});

const DELAY_MS = 10;

/** Both ends of a WebSocket: this is the client's, and `far` the server's. */
class SocketPair extends EventEmitter {
  readyState = 0;
  /** While it is a list, what the client sends waits there. */
  held = undefined;
  far = Object.assign(new EventEmitter(), {
    readyState: 1,
    send: (data) => setTimeout(() => this.emit('message', { data }), DELAY_MS),
    ping: (data) => setTimeout(() => this.far.emit('pong', data), 2 * DELAY_MS),
    close: (code) => this.cut(code),
    terminate: () => this.cut(1006),
  });

  constructor(accept) {
    super();
    setTimeout(() => {
      this.readyState = 1;
      this.emit('open');
      accept(this.far);
    }, DELAY_MS);
  }

  addEventListener(type, listener) {
    this.on(type, listener);
  }

  send(data) {
    this.#toServer(() => this.far.emit('message', Buffer.from(data), typeof data !== 'string'));
  }

  close() {
    this.readyState = 2;
    this.#toServer(() => this.cut(1000));
  }

  cut(code) {
    if (this.far.readyState === 3) return;
    this.far.readyState = 3;
    setTimeout(() => this.far.emit('close'));
    setTimeout(() => {
      this.readyState = 3;
      this.emit('close', { code });
    }, DELAY_MS);
  }

  #toServer(arrive) {
    const run = () => this.far.readyState === 1 && arrive();
    if (this.held) this.held.push(run);
    else setTimeout(run, DELAY_MS);
  }
}

/** One player, whose home is the world itself if there are no relays. */
class Game extends VirtualNet {
  witness = new Witness();
  sockets = [];
  heard = [];
  lost = [];
  failures = [];
  accepted = 0;

  constructor(relays, delay, options) {
    super({ tileSize: 10 }, {}, relays, delay);
    this.#begin();
    const game = this;
    const WebSocket = class extends SocketPair {
      constructor(home) {
        super((far) =>
          home === 'world'
            ? attach(game.world, 'v', far, AT_ZERO)
            : attach(game.node(home), 'v', far),
        );
        game.sockets.push(this);
      }
    };
    this.session = dial(
      this.witness.view,
      () => (this.relays.size ? this.origin.assign('v') : 'world'),
      {
        WebSocket,
        onError: (error) => this.failures.push(error),
        onInputLost: (inputs) =>
          this.lost.push(...inputs.map((input) => String(Buffer.from(input)))),
        ...options,
      },
    );
    onTestFinished(() => {
      this.session.close();
      for (const socket of this.sockets) socket.cut(1000);
      vi.advanceTimersByTime(100);
    });
  }

  #begin() {
    this.world.on('input', (_, input) => this.heard.push(String(Buffer.from(input))));
    this.origin.on('move', (id, home) => this.origin.redirect(id, home));
    this.run(10);
    if (this.relays.size) this.origin.addViewer('v', { ...AT_ZERO, pings: { a: 1, b: 20 } });
  }

  restart() {
    for (const socket of this.relays.size ? [] : this.sockets) socket.cut(1006);
    this.startOrigin({ tileSize: 10 }, {});
    this.#begin();
  }

  /** With some numbered inputs in each tick. */
  async play(ticks, inputsPerTick = 1, each = (tick) => this.world.set('e', 0, 0, bytes(tick))) {
    for (let tick = 0; tick < ticks; tick++) {
      for (let i = 0; i < inputsPerTick; i++)
        if (this.session.send(bytes(this.accepted + 1))) this.accepted++;
      this.run(1, each);
      await vi.advanceTimersByTimeAsync(50);
    }
  }

  async expectAllHeard() {
    await this.play(20, 0);
    expect([this.heard, this.lost, this.errors]).toEqual([ticksFrom(1, this.accepted), [], []]);
  }

  async expectAllHeardOrReported() {
    await this.play(20, 0);
    expect(this.heard).toEqual([...new Set(this.heard)].sort((a, b) => a - b));
    expect(new Set([...this.heard, ...this.lost])).toEqual(new Set(ticksFrom(1, this.accepted)));
    expect(this.heard.at(-1)).toBe(String(this.accepted));
  }
}

describe.each([
  ['directly', []],
  ['behind a relay', ['a']],
])('%s', (_, relays) => {
  it('keeps one socket in a quiet world, and knows its round trip', async () => {
    const game = new Game(relays);
    await game.play(600, 0, () => {});
    expect([game.sockets.length, game.failures]).toEqual([1, []]);
    expect(game.world.viewer('v').stats().roundTripMs).toBeCloseTo(2 * DELAY_MS);
  });

  it('sends again what a dead connection has swallowed, and nothing that was heard', async () => {
    const game = new Game(relays);
    if (relays.length === 0) game.world.addViewer('v');
    await game.play(22);
    game.sockets[0].held = [];
    await game.play(10);
    game.sockets[0].cut(1006);
    await game.play(20);
    await game.expectAllHeard();
    expect(game.failures).toMatchObject([{ code: 'UNREACHABLE', closeCode: 1006 }]);
  });

  it('does not take the input of a long outage for a flood', async () => {
    const game = new Game(relays);
    if (relays.length === 0) game.world.addViewer('v');
    await game.play(20, 10);
    game.sockets[0].held = [];
    await game.play(160, 10);
    game.sockets[0].cut(1006);
    await game.play(20, 10);
    await game.expectAllHeard();
  });

  it('reports what an origin that restarts may not have heard', async () => {
    const game = new Game(relays);
    await game.play(20);
    game.sockets[0].held = [];
    await game.play(10);
    game.restart();
    await game.play(40);
    await game.expectAllHeardOrReported();
    expect(game.lost.length).toSatisfy((count) => count >= 10 && count < 20);
  });

  it('hears why it is kicked, and is then closed and told of its last inputs', async () => {
    const game = new Game(relays);
    await game.play(20);
    game.world.emitTo({ viewer: 'v' }, bytes('kicked'));
    game.world.removeViewer('v');
    if (relays.length > 0) game.origin.addViewer('v', AT_ZERO);
    await game.play(20);
    expect([game.witness.events, game.failures[0].closeCode]).toEqual([['kicked'], 4003]);
    await game.expectAllHeardOrReported();
  });

  it('holds a client that floods and reconnects to the limit of its viewer', async () => {
    const game = new Game(relays);
    await game.play(200, 600);
    expect(game.heard.length).toSatisfy((count) => count > 3000 && count <= 3600);
    expect(game.failures.at(-1).closeCode).toBe(4006);
    await game.play(200);
    await game.expectAllHeardOrReported();
  });

  it('gives up an input that is too long, and tells onError if nothing else listens', async () => {
    const game = new Game(relays, undefined, { onInputLost: undefined });
    await game.play(10, 0);
    game.session.send(new Uint8Array(5000));
    await game.play(40, 0);
    expect(game.failures.map(({ code }) => code)).toEqual(['UNREACHABLE', 'LOST_INPUT']);
    expect(game.session.isConnected).toBe(true);
  });

  it('keeps no input for a game that ignores it, and loses none once it listens', async () => {
    const game = new Game(relays);
    const [listener] = game.world.listeners('input');
    game.world.off('input', listener);
    await game.play(20);
    await game.play(5, 0);
    const ignored = game.accepted;
    game.world.on('input', listener);
    await game.play(5, 0);
    await game.play(20);
    await game.play(20, 0);
    game.session.close();
    expect([game.heard, game.lost]).toEqual([ticksFrom(ignored + 1, game.accepted), []]);
  });
});

it.each([
  ['farther from', (relay) => (relay === 'b' ? 105 : 5)],
  ['nearer to', (relay) => (relay === 'a' ? 105 : 5)],
])('never goes back when it is moved to a relay %s the origin', async (_, delayOf) => {
  const game = new Game(['a', 'b'], (from, to) => Math.max(delayOf(from), delayOf(to)));
  const ticks = [];
  game.witness.view.on('frame', ({ tick }) => ticks.push(tick));
  const comeAndGo = (tick) => {
    game.world.set(tick, 0, 0, bytes(''));
    game.world.remove(tick - 1);
  };
  await game.play(40, 1, comeAndGo);
  game.origin.drain('a');
  await game.play(40, 1, comeAndGo);
  const entered = game.witness.log.filter((line) => line.startsWith('enter'));
  expect([ticks, entered]).toEqual([ticks.toSorted((a, b) => a - b), [...new Set(entered)]]);
  expect([game.sockets.length, game.origin.homeOf('v')]).toEqual([2, 'b']);
  await game.expectAllHeard();
});

it('loses no input to an uplink that stalls for 2 s during a drain', async () => {
  const game = new Game(['a', 'b']);
  const changes = [];
  for (const name of ['connect', 'disconnect']) game.world.on(name, () => changes.push(name));
  await game.play(20);
  const held = [];
  game.sockets[0].held = held;
  await game.play(5);
  game.origin.drain('a');
  await game.play(10);
  expect(game.heard.length).toBeGreaterThan(game.accepted - 5);
  await game.play(25);
  for (const arrive of held) arrive();
  await game.expectAllHeard();
  expect(changes).toEqual(['connect']);
});

it.each([
  ['is cut from the origin', (game) => game.cut('origin', 'a')],
  [
    'is cut off in silence, until its link is ended',
    async (game) => {
      game.stall('origin', 'a');
      await game.play(65);
      game.cut('origin', 'a');
    },
  ],
  [
    'is replaced by another with its id',
    (game) => {
      const old = game.node('a');
      game.startRelay('a');
      expect(old.stats().connections).toBe(1);
    },
  ],
])('leaves a relay that %s after the grace, with all its input', async (_, fail) => {
  const game = new Game(['a', 'b']);
  await game.play(20);
  const endTick = game.ticks + 90;
  await fail(game);
  await game.play(endTick - game.ticks);
  expect(game.failures).toMatchObject([{ closeCode: 4007 }]);
  expect(Number(game.witness.entities.get('e'))).toBeGreaterThan(game.ticks - 3);
  await game.expectAllHeard();
});

it('stays at a relay whose game does not flush', async () => {
  const game = new Game(['a']);
  await game.play(10);
  await vi.advanceTimersByTimeAsync(20_000);
  expect([game.sockets.length, game.failures]).toEqual([1, []]);
});

it('tries again at once after an error that no close follows', async () => {
  const times = [];
  class WebSocket extends EventTarget {
    constructor() {
      super();
      times.push(performance.now());
      setTimeout(() => this.dispatchEvent(new Event('error')));
    }
    close() {}
  }
  const session = dial(new Witness().view, () => 'ticket', { WebSocket });
  await vi.advanceTimersByTimeAsync(1000);
  session.close();
  expect(times.length).toBeGreaterThan(5);
});
