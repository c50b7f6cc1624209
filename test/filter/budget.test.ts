// A budget over hours, days and months.
import { describe, expect, it } from 'vitest';
import { DynFilter } from '../../src/index.js';
import { expectError } from '../support/errors.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const MARCH = Date.UTC(2027, 2);
const hourOf = (now) => (now % DAY) / HOUR;

/** Demands by the time, each with a mean of 1 over a day. */
const SHAPES = {
  smooth: (now) => 1 + 0.8 * Math.cos((2 * Math.PI * (hourOf(now) - 20)) / 24),
  steep: (now) => (hourOf(now) >= 18.6 && hourOf(now) < 22.6 ? 4 : 0.4),
};

/** One tick a minute, of whose demand a tenth is fixed. Returns the demand and the bytes sent. */
function play(filter, from, until, perMs) {
  const total = { demand: 0, sent: 0 };
  for (let now = from; now < until; now += MINUTE) {
    const demand = MINUTE * perMs(now);
    filter.offer('tile', 0.1 * demand, 0.9 * demand, 10);
    filter.decide(now);
    const sent = demand * (1 - 0.9 * filter.ratio('tile'));
    filter.spend(sent);
    total.demand += demand;
    total.sent += sent;
  }
  return { ...total, dropped: 1 - total.sent / total.demand };
}

describe.each(Object.entries(SHAPES))('with a %s daily peak', (_, shape) => {
  const HOURS = [0, 4, 9.3, 16, 19, 21];

  it.each(HOURS)(
    'thins nothing from the second day on at 90%% of a daily quota, from %d o’clock',
    (hour) => {
      const filter = new DynFilter({ bytes: DAY / 0.9, periodMs: DAY });
      const start = MARCH + hour * HOUR;
      play(filter, start, start + DAY, shape);
      expect(play(filter, start + DAY, start + 4 * DAY, shape).dropped).toBeCloseTo(0, 9);
    },
  );

  it.each(HOURS)('uses 99%% of a daily quota at 125%%, from %d o’clock', (hour) => {
    const filter = new DynFilter({ bytes: DAY / 1.25, periodMs: DAY });
    const start = MARCH + hour * HOUR;
    const days = [0, 1, 2, 3].map((day) =>
      play(filter, start + day * DAY, start + (day + 1) * DAY, shape),
    );
    for (const { sent } of days.slice(1))
      expect(sent / filter.quota).toSatisfy((share) => share >= 0.99 && share <= 1);
  });

  it.each([0, 16])(
    'does both over a calendar month, when the server starts at %d o’clock',
    (hour) => {
      const [start, april] = [MARCH + hour * HOUR, Date.UTC(2027, 3)];
      const [roomy, tight] = [0.9, 1.25].map(
        (load) => new DynFilter({ bytes: (31 * DAY) / load, period: 'month' }),
      );
      play(roomy, start, start + DAY, shape);
      expect(play(roomy, start + DAY, april, shape).dropped).toBeLessThan(0.01);
      expect(play(tight, start, april, shape).sent / tight.quota).toSatisfy(
        (share) => share >= 0.99 && share <= 1,
      );
    },
  );

  it('keeps to the quota on a day that is much busier than the last, or busy at other hours', () => {
    for (const today of [(now) => 1.8 * shape(now), (now) => 0.9 * shape(now + 12 * HOUR)]) {
      const filter = new DynFilter({ bytes: DAY, periodMs: DAY, maxRatio: 0.99 });
      play(filter, MARCH, MARCH + DAY, (now) => 0.9 * shape(now));
      expect(play(filter, MARCH + DAY, MARCH + 2 * DAY, today).sent).toBeLessThanOrEqual(DAY);
    }
  });

  it('remembers the day through a restart, on another clock too', () => {
    const options = { bytes: DAY / 0.9, periodMs: DAY };
    const first = new DynFilter(options);
    const [start, restart] = [MARCH + 16 * HOUR, MARCH + 41 * HOUR];
    play(first, start, restart, shape);
    const saved = JSON.parse(JSON.stringify(first.save()));
    const shiftMs = -MARCH - 7 * HOUR;
    Object.assign(saved, {
      timeMs: saved.timeMs + shiftMs,
      periodStartMs: saved.periodStartMs + shiftMs,
    });
    const second = new DynFilter({ ...options, saved });
    expect(
      play(second, restart + shiftMs, restart + shiftMs + DAY, (now) => shape(now - shiftMs))
        .dropped,
    ).toBeCloseTo(0, 9);
  });
});

it('thins nothing in a month that opens with three busy days, if it is given their profile', () => {
  const perMs = (now) => (now < MARCH + 3 * DAY ? 4 : 1) * SHAPES.smooth(now);
  const profile = Array.from({ length: 4 * 24 }, (_, hour) => perMs(MARCH + (hour + 0.5) * HOUR));
  const options = { bytes: (40 * DAY) / 0.67, period: 'month' };
  const dropped = [{ profile }, {}].map(
    (extra) =>
      play(new DynFilter({ ...options, ...extra }), MARCH, MARCH + 31 * DAY, perMs).dropped,
  );
  expect(dropped).toEqual([expect.closeTo(0, 9), expect.toSatisfy((share) => share > 0.05)]);
});

it('begins a period with each calendar month in UTC', () => {
  const filter = new DynFilter({ bytes: 1e9, period: 'month' });
  const times = [
    '2028-02-10T12:00Z',
    '2028-02-29T23:59Z',
    '2028-03-01T00:00Z',
    '2028-12-31T23:59Z',
    '2029-01-01T00:01Z',
  ];
  const periods = times.map((time) => {
    filter.decide(Date.parse(time));
    filter.spend(1);
    return `${new Date(filter.save().periodStartMs).toISOString().slice(0, 10)} ${filter.used}`;
  });
  expect(periods).toEqual([
    '2028-02-01 1',
    '2028-02-01 2',
    '2028-03-01 1',
    '2028-12-01 1',
    '2029-01-01 1',
  ]);
});

it.each([
  ['the same period', { periodMs: 30 * DAY }, MARCH - 5 * DAY],
  ['months', { period: 'month' }, MARCH],
])('opens spending of version 1 whole, under %s', (_, period, periodStartMs) => {
  const saved = {
    version: 1,
    periodStartMs: MARCH - 5 * DAY,
    timeMs: MARCH + DAY,
    usedBytes: 123_456,
  };
  const filter = new DynFilter({ bytes: 1e9, ...period, saved });
  expect(filter.save()).toEqual({ ...saved, version: 2, periodStartMs, dailyBytesPerSecond: null });
  filter.decide(MARCH + 2 * DAY);
  expect(filter.used).toBe(123_456);
});

it("does not charge one month's spending to the next when its times are a little off", () => {
  const saved = {
    version: 1,
    periodStartMs: Date.UTC(2027, 1) + 9,
    timeMs: MARCH + 3,
    usedBytes: 5,
  };
  const filter = new DynFilter({ bytes: 1e9, period: 'month', saved });
  filter.decide(MARCH + 1000);
  expect(filter.used).toBe(0);
});

it.each([0.6, 1.5])(
  'ends at a quota that is changed to %d times itself in the middle of a period',
  (factor) => {
    const filter = new DynFilter({ bytes: DAY, periodMs: DAY, maxRatio: 0.99 });
    const before = play(filter, 0, DAY / 3, () => 2).sent;
    filter.setBudget({ bytes: factor * DAY });
    const hours = Array.from(
      { length: 16 },
      (_, i) => play(filter, (8 + i) * HOUR, (9 + i) * HOUR, () => 2).sent,
    );
    expect(hours.reduce((sum, sent) => sum + sent, before) / filter.quota).toSatisfy(
      (share) => share > 0.99 && share <= 1,
    );
    expect(Math.min(...hours) / Math.max(...hours)).toBeGreaterThan(0.85);
  },
);

it.each([
  [() => new DynFilter({ bytes: 1, period: 'month', periodMs: 5 }), /either period or periodMs/],
  [() => new DynFilter({ bytes: 1, profile: [1, 2] }), /24 numbers/],
  [() => new DynFilter({ bytes: 1, period: 'month' }).decide(1234.5), /needs epoch times/],
  [() => new DynFilter({ bytes: 1 }).setBudget({ bytes: -1 }), /bytes must be/],
  [
    () =>
      new DynFilter({
        bytes: 1,
        saved: { ...new DynFilter({ bytes: 1 }).save(), dailyBytesPerSecond: [1] },
      }),
    /96 numbers/,
  ],
])('refuses bad input %#', (call, message) => expectError(call, 'INVALID_OPTION', message));
