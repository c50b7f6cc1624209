import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DynFilter } from '../../src/index.js';
import { expectError } from '../support/errors.js';
import { runs } from '../support/runs.js';

/** One byte for each ms, so that a tick's share is its length. */
const OPTIONS = { bytes: 120_000, periodMs: 120_000, unitMs: 4000 };

/** Tiles are [fixed, thinnable, subscribers], in bytes for each ms. Returns their ratios. */
function tick(filter, now, tiles, tickMs = 50) {
  for (const [i, [fixed, thinnable, subscribers]] of tiles.entries())
    filter.offer(i, fixed * tickMs, thinnable * tickMs, subscribers);
  filter.decide(now);
  const ratios = tiles.map((_, i) => filter.ratio(i));
  for (const [i, [fixed, thinnable]] of tiles.entries())
    filter.spend(tickMs * (fixed + thinnable * (1 - ratios[i])));
  return ratios;
}

function run(filter, from, until, tiles) {
  const ratios = [];
  for (let now = from; now < until; now += 50) ratios.push(tick(filter, now, tiles));
  return ratios;
}

const share = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
const tile = fc.tuple(
  share,
  share.map((bytes) => 4 * bytes + 0.01),
  fc.integer({ min: 1, max: 200 }),
);
const crowd = fc.constant([
  [0.5, 2, 300],
  [0.001, 0.4, 1],
  [0.001, 0.4, 1],
]);
const shapes = fc.oneof(fc.array(tile, { minLength: 1, maxLength: 6 }), crowd);
const weightings = fc.constantFrom('density', 'uniform');
const scaled = (tiles, total, kept) => {
  const factor =
    total / tiles.reduce((sum, [fixed, thinnable]) => sum + fixed + kept * thinnable, 0);
  return tiles.map(([fixed, thinnable, subscribers]) => [
    fixed * factor,
    thinnable * factor,
    subscribers,
  ]);
};

it('never ends a period above the quota, if full thinning fits in every second', () => {
  const level = fc.oneof(
    share.map((value) => 0.99 * value),
    fc.constant(0.99),
  );
  const phases = fc.array(fc.tuple(shapes, level, fc.integer({ min: 1, max: 40 })), {
    minLength: 1,
    maxLength: 12,
  });
  const ticks = fc.constantFrom(50, 250, 1000);
  fc.assert(
    fc.property(
      phases,
      shapes,
      fc.nat(4),
      fc.nat(4),
      weightings,
      ticks,
      (loads, surge, first, last, weighting, tickMs) => {
        const seconds = loads.flatMap(([tiles, least, length]) =>
          Array(length).fill(scaled(tiles, least, 0.25)),
        );
        const filter = new DynFilter({ ...OPTIONS, weighting });
        for (let now = 0; now < 240_000; now += tickMs) {
          const second = Math.floor(now / 1000);
          const isSurge = second % 120 < first || second % 120 >= 120 - last;
          tick(
            filter,
            now + 777,
            isSurge ? scaled(surge, 0.99, 0.25) : seconds[second % seconds.length],
            tickMs,
          );
          if ((now + tickMs) % 120_000 === 0)
            expect(filter.used).toBeLessThanOrEqual(OPTIONS.bytes);
        }
      },
    ),
  );
});

it('uses 99% of the quota under constant excess, with steady ratios from the third unit on', () => {
  fc.assert(
    fc.property(shapes, share, weightings, (shape, level, weighting) => {
      const tiles = scaled(shape, 0.3 + 0.68 * level, 0.25);
      fc.pre(tiles.reduce((sum, [fixed, thinnable]) => sum + fixed + thinnable, 0) > 1);
      const filter = new DynFilter({ ...OPTIONS, weighting });
      const byUnit = run(filter, 0, 120_000, tiles).filter((_, i) => i % 80 === 40);
      expect(filter.used / OPTIONS.bytes).toSatisfy((used) => used >= 0.99 && used <= 1);
      const steps = byUnit
        .slice(3)
        .flatMap((ratios, unit) => ratios.map((ratio, i) => Math.abs(ratio - byUnit[unit + 2][i])));
      expect(Math.max(...steps)).toBeLessThanOrEqual(0.02);
      expect(filter.shortfall).toBeUndefined();
    }),
  );
});

it("thins nothing while every tick's demand fits its share", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(shapes, fc.oneof(share, fc.constant(1))), { minLength: 1 }),
      (loads) => {
        const filter = new DynFilter(OPTIONS);
        const ratios = Array.from({ length: 2500 }, (_, i) =>
          tick(filter, 50 * i, scaled(...loads[i % loads.length], 1)),
        );
        expect(new Set(ratios.flat())).toEqual(new Set([0]));
      },
    ),
    runs(0.17),
  );
});

describe('DynFilter', () => {
  const tiles = [
    [0.1, 0.6, 63],
    [0.1, 0.6, 3],
  ];

  it('shares the savings by the logarithm of the crowd, or evenly', () => {
    const [dense, sparse] = run(new DynFilter(OPTIONS), 0, 20_000, tiles).at(-1);
    expect(dense / sparse).toBeCloseTo(6 / 2, 6);
    const [a, b] = run(new DynFilter({ ...OPTIONS, weighting: 'uniform' }), 0, 20_000, tiles).at(
      -1,
    );
    expect([a, b]).toEqual([expect.closeTo(0.4 / 1.2, 1), a]);
  });

  it('keeps to its cap, and says what rate it can reach', () => {
    const filter = new DynFilter({ ...OPTIONS, maxRatio: 0.5 });
    expect(run(filter, 0, 20_000, [[0.5, 3, 9]]).at(-1)).toEqual([0.5]);
    expect(filter.shortfall).toEqual({
      leastBytesPerSecond: expect.closeTo(2000, 2),
      quotaBytesPerSecond: 1000,
    });
  });

  it('carries its spending across a restart, but not into the next period', () => {
    const epoch = 1_800_000_000_000;
    const first = new DynFilter(OPTIONS);
    run(first, epoch, epoch + 60_000, tiles);
    const saved = JSON.parse(JSON.stringify(first.save()));
    const second = new DynFilter({ ...OPTIONS, saved });
    expect(second.used).toBe(first.used);
    run(second, epoch + 65_000, epoch + 120_000, tiles);
    expect(second.used / OPTIONS.bytes).toSatisfy((used) => used > 0.99 && used <= 1);
    const late = new DynFilter({ ...OPTIONS, saved });
    late.decide(epoch + 1e9);
    expect(late.used).toBe(0);
  });

  it('reads the first stored form, and refuses what it does not know', () => {
    const saved = { version: 1, periodStartMs: 1000, timeMs: 5000, usedBytes: 42 };
    expect(new DynFilter({ ...OPTIONS, saved }).save()).toEqual({
      ...saved,
      version: 2,
      dailyBytesPerSecond: null,
    });
    expect(new DynFilter({ ...OPTIONS, saved: new DynFilter(OPTIONS).save() }).used).toBe(0);
    expectError(
      () => new DynFilter({ ...OPTIONS, saved: { ...saved, version: 3 } }),
      'INVALID_OPTION',
      /version 3/,
    );
    expectError(
      () => new DynFilter({ ...OPTIONS, saved: { ...saved, usedBytes: null } }),
      'INVALID_OPTION',
      /usedBytes/,
    );
  });

  it('goes on at its pace when the clock steps back', () => {
    const filter = new DynFilter(OPTIONS);
    const before = run(filter, 1e6, 1e6 + 60_000, tiles).at(-1);
    const after = run(filter, 0, 59_000, tiles).at(-1);
    expect(after[0]).toBeCloseTo(before[0], 1);
    expect(filter.used / OPTIONS.bytes).toSatisfy((used) => used > 0.97 && used <= 1);
  });

  it('uses its quota when ticks come unevenly', () => {
    const filter = new DynFilter(OPTIONS);
    for (let i = 0; i < 2400; i++) tick(filter, 50 * i - 40 * (i % 2), [[0.2, 1.2, 9]]);
    expect(filter.used / OPTIONS.bytes).toSatisfy((used) => used > 0.99 && used <= 1);
  });

  it.each([
    [1000, 100],
    [10_000, 1000],
  ])('thins nothing that fits a period of %d ms, with ticks of %d', (periodMs, tickMs) => {
    const filter = new DynFilter({ bytes: periodMs, periodMs });
    const ratios = Array.from({ length: 50 }, (_, i) =>
      tick(filter, i * tickMs, [[0.1, 0.8, 9]], tickMs),
    );
    expect(new Set(ratios.flat())).toEqual(new Set([0]));
  });

  it('counts an idle gap after the clock has stepped back', () => {
    const filter = new DynFilter(OPTIONS);
    run(filter, 1e7, 1e7 + 1000, tiles);
    for (const now of [0, 50, 600_000]) filter.decide(now);
    expect(filter.used).toBe(0);
  });

  it('gives an idle gap no more than its share', () => {
    const filter = new DynFilter(OPTIONS);
    run(filter, 0, 10_000, tiles);
    run(filter, 1_210_000, 1_320_000, [[0.1, 3, 9]]);
    expect(filter.used / OPTIONS.bytes).toSatisfy((used) => used > 0.99 && used <= 1);
  });
});
