// Random games, played at once behind relays and in a twin World that delivers directly.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { World } from '../../src/index.js';
import { readMessage } from '../../src/relay/messages.js';
import { lineOf, VirtualNet, Witness } from '../support/virtual-net.js';

const RELAYS = ['r1', 'r2', 'r3', '__proto__'];
const ENTITIES = ['a', 'b', 'c', 'd', 'é', '__proto__'];
const VIEWERS = ['v', 'w', 'x', 'y', 'z', 'ü'];
const entity = fc.constantFrom(...ENTITIES);
const viewer = fc.constantFrom(...VIEWERS);
const node = fc.constantFrom('origin', ...RELAYS);
const x = fc.integer({ min: -25, max: 25 });
const y = fc.integer({ min: -12, max: 12 });
const mask = fc.constantFrom(undefined, undefined, undefined, 1, 2, 2 ** 31, -1);
const vantage = fc.oneof(
  fc.record({ follow: entity, mask }),
  fc.record({ at: fc.record({ x, y }), mask }),
);
const step = (weight, name, ...args) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(name), ...args),
});
const PLAY = [
  step(8, 'set', entity, x, y, fc.oneof(mask, mask, fc.constant(null))),
  step(8, 'touch', entity),
  step(1, 'setGlobal', entity, mask),
  step(2, 'remove', entity),
  step(5, 'emitAt', x, y, mask),
  step(1, 'emitGlobal', mask),
  step(4, 'look', viewer, vantage),
  step(1, 'pause', viewer),
  step(2, 'resume', viewer),
  step(10, 'tick'),
];
const FAULTS = [
  step(1, 'cut', node, node),
  step(1, 'link', node, node),
  step(1, 'stall', node, node),
  step(1, 'unstall', node, node),
  step(1, 'kill', fc.constantFrom(...RELAYS)),
  step(1, 'startRelay', fc.constantFrom(...RELAYS)),
  step(1, 'travel', viewer, node),
  step(1, 'idle', fc.integer({ min: 1, max: 12 })),
];
const scripts = (steps) =>
  fc.array(fc.oneof(...steps), { minLength: 40, maxLength: 160, size: 'max' });
const grids = fc.constantFrom(
  { range: 0 },
  { range: 1 },
  { range: 1, columns: 3, rows: 2, torus: true },
  {
    tiers: [
      { range: 1, share: 0.5 },
      { range: 2, share: 0.25 },
    ],
  },
  { range: 1, tiers: 'verdun-30' },
);
const bounds = fc.constantFrom(
  { network: lineOf(RELAYS) },
  { network: lineOf(RELAYS), maxDegree: 1 },
  {},
);
const delays = fc
  .constantFrom(15, 120)
  .chain((max) => fc.array(fc.nat(max), { minLength: 7, maxLength: 23 }));

/** A game is hundreds of steps, so fewer are needed. */
const FEWER = { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 2) };

class Game {
  places = new Map();
  serial = 0;
  /** With this, one viewer leaps in every tick, so that some tree changes. */
  isRestless = false;

  constructor(grid, options, delays) {
    const worldOptions = { tileSize: 10, hysteresis: 2, ...grid };
    let sent = 0;
    this.net = new VirtualNet(worldOptions, options, RELAYS, () => delays[sent++ % delays.length]);
    this.twin = new World(worldOptions);
    this.worlds = [this.net.world, this.twin];
    this.idle(12);
    this.clients = new Map(
      VIEWERS.map((id, i) => {
        const home = ['origin', ...RELAYS].at(-i);
        const direct = new Witness();
        const follow = ENTITIES[i >> 1];
        this.twin.addViewer(id, { follow, send: (frame) => direct.receive(frame, this.net.ticks) });
        this.net.origin.addViewer(id, { follow, pings: { [home]: 1 } });
        expect(this.net.origin.assign(id)).toBe(home);
        return [id, { direct, relayed: this.net.connect(home, id) }];
      }),
    );
    this.idle(12);
  }

  #both(call) {
    const bytes = Buffer.from(String(++this.serial));
    for (const world of this.worlds) call(world, bytes);
  }

  set(id, x, y, mask) {
    this.places.set(id, [x, y]);
    this.#both((world, state) => world.set(id, x, y, state, { mask }));
  }

  touch(id) {
    if (this.places.has(id)) this.set(id, ...this.places.get(id));
  }

  setGlobal(id, mask) {
    this.#both((world, state) => world.setGlobal(id, state, { mask }));
  }

  remove(id) {
    this.places.delete(id);
    this.#both((world) => world.remove(id));
  }

  emitAt(x, y, mask) {
    this.#both((world, bytes) => world.emitAt(x, y, bytes, { mask }));
  }

  emitGlobal(mask) {
    this.#both((world, bytes) => world.emitGlobal(bytes, { mask }));
  }

  look(id, vantage) {
    this.#both((world) => world.viewer(id).update(vantage));
  }

  pause(id) {
    this.#both((world) => world.viewer(id).pause());
  }

  resume(id) {
    this.#both((world) => world.viewer(id).resume());
  }

  travel(id, home) {
    this.net.origin.assign(id, { [home]: 1 });
  }

  tick() {
    if (this.isRestless) this.look('y', { at: { x: ((this.net.ticks % 3) - 1) * 20, y: 0 } });
    this.idle(1);
  }

  /** Clients whose home is gone or is another ask for one, as a game would have them do. */
  idle(ticks) {
    const { net } = this;
    net.run(ticks, () => {
      for (const [id, { relayed }] of this.clients ?? []) {
        const home = net.origin.assign(id);
        if (net.node(home) && (relayed.home !== home || relayed.node !== net.node(home))) {
          if (relayed.node) net.connect(home, id, relayed);
          relayed.node = net.node(home);
        }
      }
      this.twin.flush(net.now);
    });
  }

  play(script) {
    for (const [name, ...args] of script) {
      if (name in this) this[name](...args);
      else if (args[0] !== args[1]) this.net[name](...args);
    }
    for (const id of VIEWERS) this.resume(id);
  }
}

it('tells each viewer, tick for tick, what direct delivery does, while trees change in every tick', () => {
  let forwarded = 0;
  fc.assert(
    fc.property(grids, bounds, delays, scripts(PLAY), (grid, options, delays, script) => {
      const game = new Game(grid, options, delays);
      game.isRestless = true;
      game.play(script);
      game.idle(40);
      game.net.wait(1000);
      expect(game.net.errors).toEqual([]);
      for (const { direct, relayed } of game.clients.values()) {
        expect(relayed.byTick).toEqual(direct.byTick);
        expect([relayed.losses, relayed.closed]).toEqual([0, []]);
      }
      forwarded +=
        game.net.sent.get('r2>r3')?.filter((bytes) => readMessage(bytes).packets.length).length ??
        0;
    }),
    FEWER,
  );
  expect(forwarded).toBeGreaterThan(FEWER.numRuns);
});

it('brings every view back after faults, with each event once and in order, or says that some are lost', () => {
  fc.assert(
    fc.property(
      grids,
      bounds,
      delays,
      fc.constantFrom(60_000, 300),
      scripts([...PLAY, ...FAULTS]),
      (grid, options, delays, replayMs, script) => {
        const game = new Game(grid, { ...options, replayMs }, delays);
        const { net } = game;
        game.play(script);
        for (const id of RELAYS) if (!net.node(id)) net.startRelay(id);
        for (const a of ['origin', ...RELAYS])
          for (const b of RELAYS) if (a !== b) net[net.wire(a, b) ? 'unstall' : 'link'](a, b);
        game.idle(40);
        const settled = [...game.clients.values()].map(({ relayed }) =>
          [...relayed.entities.keys()].sort(),
        );
        game.idle(60);

        expect(net.errors).toEqual([]);
        [...game.clients.values()].forEach(({ direct, relayed }, i) => {
          expect(settled[i]).toEqual([...direct.entities.keys()].sort());
          expect(relayed.entities).toEqual(direct.entities);
          const hasNewMask = script.some(
            ([name, id, vantage]) => name === 'look' && id === VIEWERS[i] && vantage.mask,
          );
          if (replayMs > 300 && !hasNewMask) expect(relayed.losses).toBe(0);
          const owed = direct.events.filter(
            (event) => relayed.losses === 0 || relayed.events.includes(event),
          );
          expect(relayed.events).toEqual(owed);
        });
      },
    ),
    FEWER,
  );
});
