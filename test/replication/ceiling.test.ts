import { expect, it, onTestFinished, vi } from 'vitest';
import { GRID, square } from '../../bench/games/mmo.js';
import { serve } from '../../bench/games/serve.js';
import { World } from '../../src/index.js';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';

const OVERHEAD = 56;

/** 40 players on one tile, whose states change entirely in every tick. `play` returns the bytes sent. */
function crowd(budget) {
  const world = new World({ tileSize: 10, budget });
  const ids = ticksFrom(1, 40);
  let [sent, tick] = [0, 0];
  for (const id of ids)
    world.addViewer(id, { follow: id, send: ({ length }) => (sent += length + OVERHEAD) });
  const play = (ticks, timeOf = (now) => now) => {
    const before = sent;
    for (const until = tick + ticks; tick < until; tick++) {
      for (const id of ids) world.set(id, 0, 0, new Uint8Array(30).fill(tick));
      world.flush(timeOf(50 * tick));
    }
    return sent - before;
  };
  return { world, play };
}
const DEMAND_PER_TICK = 40 * (40 * 32 + 60);
const within = (quota) => (sent) => sent >= 0.98 * quota && sent <= quota;

it.each([0.2, 0.5, 0.9])('keeps a crowd on one tile to a quota of %d of its demand', (share) => {
  const quota = share * 1200 * DEMAND_PER_TICK;
  const { world, play } = crowd({ bytes: quota, periodMs: 60_000 });
  world.on('shortfall', expect.unreachable);
  expect([play(1200), play(1200)]).toEqual([
    expect.toSatisfy(within(quota)),
    expect.toSatisfy(within(quota)),
  ]);
});

it("leaves one's own tile alone with strict: false, as the paper does", () => {
  const { world, play } = crowd({ bytes: 1, strict: false });
  world.on('shortfall', () => {});
  expect(play(200)).toBeGreaterThan(200 * DEMAND_PER_TICK);
});

it('ends the Square at 98 to 100% of a quota of 30% of its demand', () => {
  const run = (budget, ticks) => {
    const world = new World({ ...GRID, budget });
    const server = serve(world, square());
    for (let tick = 0; tick < ticks; tick++) {
      server.prepare();
      server.tick();
    }
    return server.sent.bytes + OVERHEAD * world.stats().frames;
  };
  const quota = 0.3 * run(undefined, 600);
  expect(run({ bytes: quota, periodMs: 30_000 }, 600)).toSatisfy(within(quota));
});

it('keeps to the quota when one flush is given a time an hour too late', () => {
  const quota = 0.5 * 1200 * DEMAND_PER_TICK;
  const { play } = crowd({ bytes: quota, periodMs: 60_000 });
  expect(play(1200, (now) => (now === 20_000 ? now + 3_600_000 : now))).toSatisfy(within(quota));
});

it.each([true, false])(
  'names about the rate that it really needs in a shortfall (strict: %s)',
  (strict) => {
    const { world, play } = crowd({ bytes: 1000, strict });
    const shortfalls = [];
    world.on('shortfall', (shortfall) => shortfalls.push(shortfall.leastBytesPerSecond));
    play(100);
    const needed = play(200) / 10;
    expect(shortfalls.map((least) => least / needed)).toEqual([expect.closeTo(1, 1)]);
  },
);

it('logs a shortfall that nobody listens for, once', () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  crowd({ bytes: 600_000 }).play(200);
  expect(log.mock.calls).toEqual([
    [expect.stringMatching(/cannot be met: it allows 1000 bytes a second/)],
  ]);
});

it('takes a budget at run time, and lets it go again', () => {
  const { world, play } = crowd(undefined);
  play(100);
  const quota = 0.3 * 600 * DEMAND_PER_TICK;
  world.setBudget({ bytes: quota, periodMs: 30_000 });
  expect(play(600)).toSatisfy(within(quota));
  world.setBudget({ bytes: 10 * quota });
  expect(play(100) / (100 * DEMAND_PER_TICK)).toBeCloseTo(1, 1);
});

atEachHome('under a budget that nothing meets', (start) => {
  it('events and what a viewer owns or follows keep their rate, and the rest comes once a second', () => {
    const game = start({ budget: { bytes: 1 } });
    game.world.on('shortfall', () => {});
    const client = game.join('v', { follow: 'me', channels: ['party'] });
    const other = game.join('other', AT_ZERO);
    const play = (ticks) =>
      game.run(ticks, (tick) => {
        game.world.set('me', 0, 0, bytes(tick));
        game.world.setPrivate('bag', bytes(tick), { owner: 'v' });
        game.world.setPrivate('roster', bytes(tick), { channels: ['party'] });
        game.world.setGlobal('score', bytes(tick));
        game.world.set('far', 15, 0, bytes(tick));
        game.world.emitAt(0, 0, bytes(tick));
      });
    play(40);
    for (const { log } of [client, other]) log.length = 0;
    play(200);
    const count = ({ log }, prefix) => log.filter((line) => line.startsWith(prefix)).length;
    const prefixes = [
      'event',
      ...['me', 'bag', 'roster', 'score', 'far'].map((id) => `update ${id}`),
    ];
    expect([...prefixes.map((prefix) => count(client, prefix)), count(other, 'update me')]).toEqual(
      [200, 200, 200, 10, 10, 10, 10],
    );
  });
});

it.each([
  ['entities that all change in every twelfth tick', 12, () => undefined],
  ['a priority that changes in every tick', 1, (tick) => ({ priority: 1 + (tick % 5) })],
])('keeps to the quota with %s', (_, interval, optionsAt) => {
  const play = (budget) => {
    const world = new World({ tileSize: 100, budget });
    for (let id = 0; id < 20; id++) world.addViewer(id, { at: { x: 50, y: 50 }, send() {} });
    for (let tick = 0; tick < 1200; tick++) {
      for (let id = 0; tick % interval === 0 && id < 60; id++)
        world.set(id, 50, 50, new Uint8Array(24).fill(tick / interval), optionsAt(tick));
      world.flush(tick * (1000 / 60));
    }
    return world.stats().bytes;
  };
  const quota = 0.3 * play(undefined);
  expect(play({ bytes: quota, periodMs: 20_000 }) / quota).toSatisfy(
    (share) => share > 0.9 && share <= 1.01,
  );
});
