// `attach` with its defaults, on simulated links and fake time.
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Ages } from '../../bench/games/ages.js';
import { GRID, square, TICK_MS, zone } from '../../bench/games/mmo.js';
import { SlowLink } from '../../bench/games/slow-link.js';
import { median } from '../../bench/measure.js';
import { attach } from '../../src/adapters/ws/index.js';
import { HostedGame, ticksFrom } from '../support/hosts.js';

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
