import { describe, onTestFinished, vi } from 'vitest';
import { hasRedis } from '../../bench/redis-server.js';

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Tests on a real Redis server: skipped where there is none, except in CI, where they then fail. */
export const describeRedis = describe.skipIf(!hasRedis && !process.env.CI);

/** Ticks a world in real time until the test ends. Its one entity holds the tick, and so does an event in each. */
export function runGame(world, clock = () => performance.now()) {
  const step = () => {
    const bytes = Buffer.from(String(++game.tick));
    world.set('e', 0, 0, bytes);
    world.emitAt(0, 0, bytes);
    world.flush(clock());
  };
  const loop = setInterval(step, 10);
  const game = { world, tick: 0, step, stop: () => clearInterval(loop) };
  onTestFinished(game.stop);
  return game;
}

export const isUnbroken = (events) =>
  events.every((tick, i) => Number(tick) === Number(events[0]) + i);
