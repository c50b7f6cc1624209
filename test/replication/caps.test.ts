import fc from 'fast-check';
import { expect, it } from 'vitest';
import { View, World } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';
import { runs } from '../support/runs.js';

const OVERHEAD = 56;
const noise = (random, length) => Uint8Array.from({ length }, () => random.below(256));
const countOf = ({ log }, prefix) => log.filter((line) => line.startsWith(prefix)).length;
const padded = (value) => bytes(String(value).padStart(3, '0').repeat(10));

atEachHome('a capped viewer', (start) => {
  const CAPPED = { at: { x: 0.5, y: 0.5 }, bytesPerSecond: 4000 };

  it('gets its snapshot a part at a time, nearest first, also within a tile', () => {
    const game = start({ range: 4 });
    const ids = Array.from({ length: 35 }, (_, i) => 0.6 + 1.25 * i);
    for (const x of new Random(1).shuffle([...ids]))
      game.world.set(x, x, 0.5, Buffer.alloc(100, 'x'));
    const client = game.join('v', CAPPED);
    expect(client.entities.size).toBeLessThan(10);
    game.run(40);
    expect([...client.entities.keys()].map(Number)).toEqual(ids);
  });

  it('keeps what it had while a snapshot is under way, and then drops what has gone', () => {
    const game = start();
    for (const id of ticksFrom(1, 30)) game.world.set(id, 0, 0, Buffer.alloc(100, 'x'));
    const client = game.join('v', CAPPED);
    game.run(40);
    client.client.close();
    game.world.remove('7');
    client.log.length = 0;
    game.open('v', client);
    game.run(40);
    expect([client.log, client.entities.size]).toEqual([['leave 7'], 29]);
  });

  it('gets its own entities and its events in every tick, and the rest by priority and nearness', () => {
    const game = start();
    const client = game.join('v', { follow: 'me', bytesPerSecond: 8000 });
    game.run(400, (tick) => {
      game.world.set('me', 5, 5, padded(tick));
      game.world.set('pet', 19, 19, padded(tick), { owner: 'v' });
      game.world.set('near', 6, 5, padded(tick));
      game.world.set('boss', 19, 5, padded(tick), { priority: 4 });
      for (const id of ticksFrom(1, 150)) game.world.set(`far ${id}`, 19, 5, padded(tick));
      game.world.emitAt(5, 5, bytes(tick));
    });
    const [me, pet, near, boss] = ['me', 'pet', 'near', 'boss'].map((id) =>
      countOf(client, `update ${id} `),
    );
    const far = ticksFrom(1, 150).map((id) => countOf(client, `update far ${id} `));
    expect([me, pet, client.events.length]).toEqual([399, 399, 400]);
    expect(Math.min(...far)).toBeGreaterThan(0.75 * Math.max(...far));
    expect(boss / far[0]).toSatisfy((ratio) => ratio > 3 && ratio < 5);
    expect(near).toBeGreaterThan(3 * far[0]);
  });

  it('is told of a new entity while leaves keep coming', () => {
    const game = start();
    for (const id of ticksFrom(1, 60)) game.world.set(`prop ${id}`, 0, 0, bytes('x'));
    const client = game.join('v', { ...CAPPED, bytesPerSecond: 1000 });
    game.run(100);
    let step = 0;
    game.run(40, (tick) => {
      for (const id of ticksFrom(1, 5)) game.world.set(id, 0, 0, padded(tick));
      game.world.remove(`prop ${++step}`);
      if (step === 20) game.world.set('boss', 0, 0, bytes('boss'), { priority: 100 });
    });
    expect(client.entities.has('boss')).toBe(true);
  });

  it("gets an entity of its own, then its event, while a leave with the entity's handle has no room", () => {
    const game = start();
    game.world.set('prop', 0, 0, bytes('x'));
    const client = game.join('v', { follow: 'me', bytesPerSecond: 1200 });
    let step = 0;
    game.run(60, (tick) => {
      game.world.set('me', 0, 0, padded(tick));
      if (++step === 40) game.world.remove('prop');
      if (step !== 45) return;
      game.world.setPrivate('bag', bytes('full'), { owner: 'v' });
      game.world.emitFrom('bag', bytes('clink'));
    });
    expect(client.log.filter((line) => /bag|clink/.test(line))).toEqual([
      'enter bag full',
      'event clink',
    ]);
  });

  it('is sent a burst of events that could not wait in its backlog', () => {
    const game = start();
    const client = game.join('v', { ...CAPPED, bytesPerSecond: 500_000 });
    const random = new Random(1);
    game.run(25, () => {
      for (const id of ticksFrom(1, 30))
        game.world.set(id, 0, 0, Buffer.alloc(1000, 65 + random.below(26)));
    });
    game.run(1, () => {
      for (const id of ticksFrom(1, 5)) game.world.emitAt(0, 0, Buffer.alloc(60_000, id));
    });
    game.run(3);
    expect([client.events.length, game.errors]).toEqual([5, []]);
  });

  it('has an entity before it hears from it, and its last state before it leaves', () => {
    const game = start();
    const client = game.join('v', CAPPED);
    for (const id of ticksFrom(1, 50)) game.world.set(id, 0, 0, Buffer.alloc(100, 'x'));
    game.world.set('far', 19, 19, bytes('alive'));
    game.run(1, () => game.world.emitFrom('far', bytes('roar')));
    game.world.set('far', 19, 19, bytes('dead'));
    game.run(1, () => game.world.remove('far'));
    game.run(5);
    expect(client.log.filter((line) => /far|roar/.test(line))).toEqual([
      'enter far alive',
      'event roar',
      'update far dead',
      'leave far',
    ]);
  });

  it('gets a state that is larger than its cap, and everything again once the cap is lifted', () => {
    const game = start();
    const client = game.join('v', CAPPED);
    game.world.set('map', 3, 3, Buffer.alloc(20_000, 'x'));
    const churn = (tick) => ticksFrom(1, 60).map((id) => game.world.set(id, 0, 0, padded(tick)));
    game.run(200, churn);
    expect(client.entities.has('map')).toBe(true);
    game.world.viewer('v').update({ bytesPerSecond: null });
    game.run(1, churn);
    expect(
      ticksFrom(1, 60).filter((id) => client.entities.get(id) !== `${padded(game.ticks)}`),
    ).toEqual([]);
  });
});

it('never passes a cap by more than 10% in any second, unless the events alone pass it', () => {
  const games = fc.record({
    seed: fc.nat(),
    cap: fc.constantFrom(1500, 5000, 25_000),
    tickMs: fc.constantFrom(16, 50, 200),
    stateBytes: fc.constantFrom(8, 100, 900),
    burstShare: fc.constantFrom(0, 0.1, 0.6),
  });
  fc.assert(
    fc.property(games, ({ seed, cap, tickMs, stateBytes, burstShare }) => {
      const random = new Random(seed);
      const world = new World({ tileSize: 10 });
      const view = new View();
      const frames = [];
      let [now, heard, emitted] = [0, 0, 0];
      view.on('event', () => heard++);
      const send = (frame) => frames.push([now, frame.length + OVERHEAD]) && view.receive(frame);
      const viewer = world.addViewer('v', { ...AT_ZERO, bytesPerSecond: cap, send });
      for (; now < 10_000; now += tickMs) {
        for (let i = 0; i < 15; i++)
          world.set(random.below(200), 100 * random.below(2), 0, noise(random, stateBytes));
        if (random.below(50) === 0) viewer.update({ at: { x: 100 * random.below(2), y: 0 } });
        // A burst comes every 2.5 s, so that no second has two.
        if (now % 2500 < tickMs && now < 8000 && ++emitted)
          world.emitGlobal(new Uint8Array(burstShare * cap));
        world.flush(now);
      }
      const inSecondFrom = (start) =>
        frames.reduce((sum, [at, size]) => sum + (at >= start && at <= start + 1000 ? size : 0), 0);
      expect(Math.max(...frames.map(([at]) => inSecondFrom(at)))).toBeLessThanOrEqual(1.1 * cap);
      expect(heard).toBe(emitted);
      expect(frames.reduce((sum, [, size]) => sum + size, 0)).toBeGreaterThan(
        Math.min(4 * cap, 7000),
      );
    }),
    runs(0.2),
  );
});
