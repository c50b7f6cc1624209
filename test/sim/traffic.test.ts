import { expect, it } from 'vitest';
import { halfLifeTraffic, simulateQuota } from '../../src/sim/index.js';
import { arborcast } from '../support/cli.js';

// The observed means of the paper's Tables 1 to 5.
it.each([
  ['childm', 213.0773, 60],
  ['odyssey', 159.278, 60],
  ['rats3', 139.443, 60],
  ['xflight', 113.282, 60],
  ['opengl', 72.3106, 41.5],
  ['software', 72.3106, 41],
])('Half-Life on %s sends %d bytes every %d ms, within 1%%', (source, bytes, gapMs) => {
  const packets = Array.from({ length: 100_000 }, halfLifeTraffic(source));
  const mean = (field) => packets.reduce((sum, packet) => sum + packet[field], 0) / packets.length;
  expect(Math.abs(mean('bytes') / bytes - 1)).toBeLessThan(0.01);
  expect(Math.abs(mean('gapMs') / gapMs - 1)).toBeLessThan(0.01);
});

it.each([
  ['fps', { load: 'ramp' }],
  ['fps', { source: 'rats3', quota: 3e8 }],
  ['mmorpg', { load: 'flocking' }],
  ['verdun', {}],
  ['verdun', { quota: 1e6 }],
])('%s with %o ends within its quota, or says that it cannot', (game, scenario) => {
  const { quota, runs } = simulateQuota(game, { seconds: 45, ...scenario });
  const filtered = runs.filter(({ filter }) => filter !== 'none');
  expect(filtered.filter(({ used, shortfall }) => used > quota && !shortfall)).toEqual([]);
  expect(filtered.every(({ used }) => used > quota)).toBe(scenario.quota === 1e6);
});

it('prints the quota, the use and the demand as JSON', () => {
  const { quota, used, unfiltered, runs } = JSON.parse(
    arborcast('simulate', 'fps', '--seconds', '60', '--json').stdout,
  );
  expect(quota).toBe(800 * 2 ** 20);
  expect(used / quota).toSatisfy((share) => share >= 0.99 && share <= 1);
  expect(unfiltered).toBeGreaterThan(1.5 * quota);
  expect(runs[2]).toMatchObject({ filter: 'density', nearHz: 20, longestGapMs: 200 });
});
