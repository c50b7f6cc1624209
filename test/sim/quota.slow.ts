import { expect, it } from 'vitest';
import { simulateQuota } from '../../src/sim/index.js';
import { arborcast } from '../support/cli.js';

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
