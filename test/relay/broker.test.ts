// A broker written as a user would write one, from the published interfaces alone.
import { expect, it } from 'vitest';
import { Origin, Relay, World } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { bytes, ticksFrom } from '../support/hosts.js';
import { MemoryBroker } from '../support/memory-broker.js';
import { Witness } from '../support/virtual-net.js';

it.each([
  [{ range: 1 }, 0],
  [{ range: 1, tiers: 'verdun-30' }, 0],
  [{ range: 1 }, 0.02],
])(
  'feeds moving viewers in a world of %j through a broker that loses a share of %d',
  (grid, share) => {
    let loss = share;
    const random = new Random(1);
    const broker = new MemoryBroker(() => random.float() < loss);
    const world = new World({ tileSize: 10, ...grid });
    const origin = new Origin(world, { graceMs: 60_000 });
    const relays = { a: new Relay(), b: new Relay() };
    broker.attach(origin, relays);
    broker.run(world, 5);
    const pairs = Object.keys(relays).map((id) => {
      const [relayed, direct] = [new Witness(), new Witness()];
      origin.addViewer(id, { follow: id, pings: { [id]: 1 } });
      relays[id].connect(id, { send: (frame) => relayed.receive(frame) });
      world.addViewer(`twin of ${id}`, { follow: id, send: (frame) => direct.receive(frame) });
      return [relayed, direct];
    });
    broker.run(world, 300, (tick) => {
      for (const [i, id] of ['a', 'b', ...ticksFrom(1, 8)].entries())
        world.set(id, 40 * Math.sin(tick / 20 + i), 15 * Math.cos(tick / 31 + i), bytes(tick));
      world.emitAt(40 * Math.sin(tick), 0, bytes(tick));
    });
    loss = 0;
    broker.run(world, 60);
    for (const [relayed, direct] of pairs) {
      expect([relayed.entities, relayed.events, relayed.losses]).toEqual([
        direct.entities,
        direct.events,
        0,
      ]);
      expect(relayed.events.length).toBeGreaterThan(50);
    }
    expect(
      [...broker.published.keys()].filter((name) => name.startsWith('tile:')).length,
    ).toBeGreaterThan(10);
  },
);
