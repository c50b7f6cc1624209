import { expect, it } from 'vitest';
import { modelledCities, waxmanNetwork } from '../../src/sim/index.js';

it('models London to New York from its 5,570 km', () => {
  const cities = modelledCities();
  expect(cities.nodeCount).toBe(60);
  expect(cities.link('London', 'New York').delay).toBeCloseTo(11.8 + 0.0195 * 5570, 0);
});

it('grows Waxman links as long as BRITE does', () => {
  const lengths = waxmanNetwork({ routers: 10_000 })
    .links()
    .map(({ delay }) => delay * 299.792458)
    .sort((a, b) => a - b);
  expect(lengths).toHaveLength(19_997);
  // The median and the 95th percentile of a real 10,000-router file.
  expect(lengths[10_000] / 303).toBeCloseTo(1, 1);
  expect(lengths[19_000] / 744).toBeCloseTo(1, 1);
});
