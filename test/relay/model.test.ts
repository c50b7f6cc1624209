// Random games, played at once behind relays and in a twin World that delivers directly.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { World } from '../../src/index.js';
import { readMessage } from '../../src/wire/messages.js';
import { GRID } from '../support/naive-world.js';
import { Calls, ENTITIES, PLAY, RELAYS, scripts, THINNINGS, VIEWERS } from '../support/steps.js';
import { lineOf, VirtualNet, Witness } from '../support/virtual-net.js';

const grids = fc.constantFrom(...THINNINGS, { range: 1, columns: 3, rows: 2, torus: true });
const bounds = fc.constantFrom(
  { network: lineOf(RELAYS) },
  { network: lineOf(RELAYS), maxDegree: 1 },
  {},
);
const delays = fc
  .constantFrom(15, 120)
  .chain((max) => fc.array(fc.nat(max), { minLength: 7, maxLength: 23 }));

class Game {
  calls = new Calls((call) => this.#both((world) => call(world, Buffer.from)));

  constructor(grid, options, delays) {
    let sent = 0;
    this.net = new VirtualNet(
      { ...GRID, ...grid },
      options,
      RELAYS,
      () => delays[sent++ % delays.length],
    );
    this.twin = new World({ ...GRID, ...grid });
    this.idle(12);
    this.clients = VIEWERS.map((id, i) => {
      const home = ['origin', ...RELAYS].at(-i);
      const direct = new Witness();
      const follow = ENTITIES[i >> 1];
      this.twin.addViewer(id, { follow, send: (frame) => direct.receive(frame, this.net.ticks) });
      this.net.origin.addViewer(id, { follow, pings: { [home]: 1 } });
      expect(this.net.origin.assign(id)).toBe(home);
      return { direct, relayed: this.net.connect(home, id) };
    });
    this.idle(12);
  }

  #both(call) {
    for (const world of [this.net.world, this.twin]) call(world);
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

  /** One viewer leaps in every tick, so that some tree changes. */
  tick() {
    this.look('y', { at: { x: ((this.net.ticks % 3) - 1) * 20, y: 0 } });
    this.idle(1);
  }

  idle(ticks) {
    this.net.run(ticks, () => this.twin.flush(this.net.now));
  }
}

it('tells each viewer, tick for tick, what direct delivery does, while trees change in every tick', () => {
  const numRuns = Math.ceil(fc.readConfigureGlobal().numRuns / 2);
  let forwarded = 0;
  fc.assert(
    fc.property(grids, bounds, delays, scripts(PLAY), (grid, options, delays, script) => {
      const game = new Game(grid, options, delays);
      for (const [name, ...args] of script) (name in game ? game : game.calls)[name](...args);
      for (const id of VIEWERS) game.resume(id);
      game.idle(40);
      game.net.wait(1000);
      expect(game.net.errors).toEqual([]);
      for (const { direct, relayed } of game.clients) {
        expect(relayed.byTick).toEqual(direct.byTick);
        expect([relayed.losses, relayed.closed]).toEqual([direct.losses, []]);
      }
      forwarded +=
        game.net.sent.get('r2>r3')?.filter((bytes) => readMessage(bytes).packets.length).length ??
        0;
    }),
    { numRuns },
  );
  expect(forwarded).toBeGreaterThan(numRuns);
});
