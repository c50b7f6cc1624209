import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bestConnected, buildTree, Network, Reducer, reducers } from '../../src/index.js';
import { modelledCities } from '../../src/sim/index.js';
import { atMost, fastestDelays } from '../support/oracles.js';
import { realise, scenarios } from '../support/scenarios.js';

const cities = modelledCities();
const pool = ['London', 'Paris', 'Madrid', 'Milan', 'Dublin'];
const group = {
  root: 'Tokyo',
  members: ['Seoul', 'Taipei', 'Lima', 'Bogota', 'Santiago', 'Miami', 'Manila', 'Shanghai'],
};
const poolIn = (network) => pool.filter((id) => network.hasNode(id));

describe.each(reducers)('%s', (name) => {
  it('cuts off no member that could be reached, or reached in time, and invents no link', () => {
    fc.assert(
      fc.property(scenarios({ maxNodes: 12 }), fc.constantFrom(1, 2), (scenario, k) => {
        const { network, options } = realise(scenario);
        const { relays = scenario.ids, ...rest } = options;
        const before = fastestDelays(network, options);
        const reachable = rest.members.filter((id) => before.has(id));
        const maxDelay =
          0.6 * scenario.stretch * Math.max(0, ...reachable.map((id) => before.get(id)));
        const reduced = new Reducer(name, { pool: relays, k }).reduce(network, {
          ...rest,
          maxDelay,
        });
        const after = fastestDelays(reduced, { ...rest, relays: undefined });
        const isHarmed = (id) =>
          !after.has(id) || (atMost(before.get(id), maxDelay) && !atMost(after.get(id), maxDelay));
        expect(reachable.filter(isHarmed)).toEqual([]);
        for (const { source, target, delay, cost } of reduced.links())
          expect({ delay, cost }).toEqual(network.link(source, target));
        expect(
          reduced.nodes().filter((id) => ![rest.root, ...rest.members, ...relays].includes(id)),
        ).toEqual([]);
      }),
    );
  });

  it('keeps two continents together', () => {
    const reduced = new Reducer(name).reduce(cities, group);
    expect(buildTree(reduced, group).edges).toHaveLength(8);
  });
});

it('takes the links and the pool nodes that the paper names', () => {
  const size = (name, options) =>
    new Reducer(name, { pool, ...options }).reduce(cities, group).linkCount;
  expect([size('cm'), size('rr-cm'), size('f-cm', { poolShare: 0.5 })]).toEqual([36, 55, 78]);
  expect([size('rr-kbl', { k: 1 }), size('f-kbl')]).toEqual([9 + 2 * 9, 2 * 9 + 2 * 9]);
});

it('takes turns in the pool, and with F keeps those of the last tree', () => {
  const turns = new Reducer('rr-cm', { pool });
  const seen = Array.from({ length: 5 }, () => poolIn(turns.reduce(cities, group))).flat();
  expect(pool.map((id) => seen.filter((other) => other === id).length)).toEqual([2, 2, 2, 2, 2]);

  const previous = buildTree(cities, { ...group, algorithm: 'sspt', server: 'Paris' });
  const keeper = new Reducer('f-cm', { pool });
  for (let i = 0; i < 5; i++)
    expect(poolIn(keeper.reduce(cities, { ...group, previous }))).toContain('Paris');
});

it('ranks nodes by their mean delay over measured links', () => {
  const network = Network.fromMatrix(
    ['a', 'b', 'c', 'alone'],
    [
      [0, 9, 1, null],
      [9, 0, 2, null],
      [1, 2, 0, null],
      [null, null, null, 0],
    ],
  );
  expect(bestConnected(network, 9)).toEqual(['c', 'a', 'b']);
});
