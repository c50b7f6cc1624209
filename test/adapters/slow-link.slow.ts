// `attach` with its defaults, on simulated links and fake time.
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Ages } from '../../bench/games/ages.js';
import { GRID, square, TICK_MS, zone } from '../../bench/games/mmo.js';
import { SlowLink } from '../../bench/games/slow-link.js';
import { median } from '../../bench/measure.js';
import { attach } from '../../src/adapters/ws/index.js';
import { View } from '../../src/index.js';
import { AT_ZERO, HostedGame, ticksFrom } from '../support/hosts.js';

beforeEach(() =>
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'],
  }),
);
afterEach(() => vi.useRealTimers());

/** One player of a game, on a link of 80 ms each way. */
function start(home, game, bytesPerSecond) {
  const host = new HostedGame(home, GRID);
  const [player] = game.players;
  const ages = new Ages(game, player);
  const client = { ages, events: [], losses: 0, bytes: 0 };
  ages.view
    .on('event', (bytes) => client.events.push(String(Buffer.from(bytes))))
    .on('lost', () => client.losses++);
  for (const { id, x, y, state } of game.props) host.world.set(id, x, y, state);
  host.addViewer(player.id, { follow: player.id });
  client.link = new SlowLink(bytesPerSecond, 80, (frame) => {
    client.bytes += frame.length;
    ages.view.receive(frame);
  });
  attach(host.node(home), player.id, client.link);
  onTestFinished(() => client.link.close());
  let emitted = 0;
  client.play = (seconds) => {
    ages.reset();
    client.bytes = 0;
    for (let tick = 0; tick < (1000 * seconds) / TICK_MS; tick++) {
      game.step();
      for (const { id, x, y, state } of game.actors) host.world.set(id, x, y, state);
      host.world.emitAt(player.x, player.y, Buffer.from(String(++emitted)));
      ages.sample(performance.now());
      host.run(1);
      vi.advanceTimersByTime(TICK_MS);
    }
    return {
      nearMs: median(ages.nearMs),
      oldestMs: ages.oldestMs,
      bytesPerSecond: client.bytes / seconds,
      emitted,
    };
  };
  return client;
}

describe.each(['world', 'relay'])('at the %s', (home) => {
  it.each([
    ['Zone', zone],
    ['Square', square],
  ])('keeps a client on 200 kbit/s up to date in the %s', (_, game) => {
    const client = start(home, game(), 25_000);
    client.play(10);
    const result = client.play(30);
    expect(result).toSatisfy(({ nearMs, oldestMs }) => nearMs <= 300 && oldestMs <= 5000);
    expect([client.events, client.losses]).toEqual([ticksFrom(1, client.events.length), 0]);
    expect(client.events.length).toBeGreaterThan(result.emitted - 10);
  });

  it.each([200, undefined])(
    'keeps a quarter of 8 kB a second for entities, beside 7.2 kB of events that live for %s ms',
    (ttlMs) => {
      const host = new HostedGame(home);
      const view = new View();
      const count = { events: 0, updates: 0, losses: 0 };
      view.on('event', () => count.events++).on('update', () => count.updates++);
      view.on('lost', () => count.losses++);
      const link = new SlowLink(8000, 80, (frame) => view.receive(frame));
      onTestFinished(() => link.close());
      host.addViewer('v', AT_ZERO);
      attach(host.node(home), 'v', link);
      const agesMs = [];
      for (let tick = 1; tick <= 1200; tick++) {
        const state = new Uint8Array(Uint32Array.of(tick, 7919 * tick, 104_729 * tick).buffer);
        for (let id = 0; id < 100; id++) host.world.set(id, id / 10, 0, state);
        for (let i = 0; i < 15; i++) host.world.emitAt(0, 0, new Uint8Array(24), { ttlMs });
        host.run(1);
        vi.advanceTimersByTime(TICK_MS);
        for (const held of link.readyState === 1 ? view.entities.values() : [])
          agesMs.push(TICK_MS * (tick - new Uint32Array(held.buffer)[0]));
      }
      expect(median(agesMs)).toBeLessThan(1500);
      expect(count).toSatisfy(({ events, updates }) => events > 8000 && updates > 8000);
      if (ttlMs) expect([count.losses, link.readyState]).toEqual([0, 1]);
    },
  );

  it('follows a link that turns slow, and gives the rate back when it recovers', () => {
    const client = start(home, square(), 1e7);
    client.play(2);
    const healthy = client.play(3);
    client.link.bytesPerSecond = 12_000;
    client.play(10);
    const slow = client.play(10);
    client.link.bytesPerSecond = 1e7;
    client.play(5);
    const recovered = client.play(3);
    expect([healthy.oldestMs, recovered.oldestMs, client.losses]).toEqual([100, 100, 0]);
    expect(slow).toSatisfy(
      ({ nearMs, bytesPerSecond }) => nearMs <= 400 && bytesPerSecond > 0.7 * 12_000,
    );
  });
});

it('takes a longer route for what it is, and not for a queue', () => {
  const client = start('world', square(), 1e7);
  const before = client.play(5);
  client.link.delayMs = 250;
  client.play(15);
  expect(client.play(5).bytesPerSecond).toBeGreaterThan(0.8 * before.bytesPerSecond);
});
