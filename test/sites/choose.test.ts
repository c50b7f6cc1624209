import fc from 'fast-check';
import { expect, it } from 'vitest';
import { medianFiles, readMedianInstance } from '../../bench/data.js';
import { chooseRelays, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { DelayTable } from '../../src/sites/median/delay-table.js';
import { searchBySwaps } from '../../src/sites/median/search.js';
import { siteProblemOf } from '../../src/sites/problem.js';
import { describeData } from '../support/data.js';
import { errorOf, expectError } from '../support/errors.js';
import { expectGate } from '../support/gate.js';
import { nearlyEqual, subsets } from '../support/oracles.js';
import { runs } from '../support/runs.js';

function randomRequest(seed) {
  const random = new Random(seed);
  const ids = Array.from({ length: 12 }, (_, i) => `n${i}`);
  const density = seed % 3 === 0 ? 0.35 : 1;
  const network = Network.fromMatrix(
    ids,
    ids.map(() => ids.map(() => (random.float() < density ? random.below(50) : null))),
  );
  const weights = new Map(ids.map((id) => [id, random.below(4)]));
  const members = random.sample(ids, 9);
  weights.set(members[0], 1);
  const options = {
    candidates: random.sample(ids, 8),
    members,
    count: 1 + random.below(4),
    weight: (id) => weights.get(id),
  };
  return { network, options };
}

function naiveDelays(network, { members }, relays) {
  const via = (relay, id) => (relay === id ? 0 : (network.link(relay, id)?.delay ?? Infinity));
  return members.map((id) => Math.min(...relays.map((relay) => via(relay, id))));
}

it.each(['mean', 'worst'])(
  'the least %s delay equals that of brute force, also by swaps alone',
  (minimize) => {
    fc.assert(
      fc.property(fc.nat(), (seed) => {
        const { network, options } = randomRequest(seed);
        const { candidates, members, count, weight } = options;
        const figureOf = (relays) => {
          const delays = naiveDelays(network, options, relays);
          if (minimize === 'worst' || delays.includes(Infinity)) return Math.max(...delays);
          return (
            delays.reduce((sum, delay, i) => sum + weight(members[i]) * delay, 0) /
            members.reduce((sum, id) => sum + weight(id), 0)
          );
        };
        const best = Math.min(
          ...subsets(candidates)
            .filter(({ length }) => length === count)
            .map(figureOf),
        );
        const choose = () => chooseRelays(network, { ...options, minimize });
        if (best === Infinity) return void expect(errorOf(choose).code).toBe('UNREACHABLE');
        const sites = choose();
        expect([
          sites.relays.length <= count,
          nearlyEqual(sites[minimize], best),
          nearlyEqual(figureOf(sites.relays), best),
        ]).toEqual([true, true, true]);
        for (const id of members)
          expect([sites.delays.get(id)]).toEqual(
            naiveDelays(network, { members: [id] }, [sites.homes.get(id)]),
          );

        const posed = siteProblemOf(network, options);
        const table = new DelayTable(
          posed,
          [...candidates.keys()],
          new Float64Array(candidates.length),
        );
        const problem = { table, weights: posed.weight, count, minimize };
        const { open } = searchBySwaps(problem, 100_000, new Random(seed));
        expect(figureOf(Array.from(open, (site) => posed.siteIds[site]))).toSatisfy((figure) =>
          nearlyEqual(figure, best),
        );
      }),
      runs(0.2),
    );
  },
);

it.each([
  [{}, 'INVALID_OPTION', /Give a `count`/],
  [{ count: 1, existing: ['a', 'b'] }, 'INVALID_OPTION', /includes the existing sites/],
  [{ minimize: 'cost' }, 'INVALID_OPTION', /Nothing is billed/],
  [{ count: 1, traffic: { perRelay: 1 } }, 'INVALID_OPTION', /Give a `root`/],
  [{ count: 1, traffic: { perPlayer: 1 } }, 'INVALID_OPTION', /no option "perPlayer"/],
  [
    { count: 1, target: { share: 95, delay: 9 } },
    'INVALID_OPTION',
    /share must be a number from 0 to 1/,
  ],
  [{ count: 1, capacity: () => undefined }, 'INVALID_OPTION', /capacity\("a"\) must be/],
  [{ count: 0, root: 'a' }, 'UNREACHABLE', /leaves out "c"/],
  [{ count: 0 }, 'INVALID_OPTION', /count must be a whole number of at least 1/],
  [{ count: 1, weight: () => -1 }, 'INVALID_OPTION', /weight\("a"\) must be/],
  [{ count: 1, weight: 0 }, 'INVALID_OPTION', /a weight above 0/],
  [{ count: 1, members: ['z'] }, 'UNKNOWN_NODE', /member "z"/],
  [{ count: 1, candidates: ['a'] }, 'UNREACHABLE', /No candidate has a link to "c"/],
])('refuses %o', (options, code, message) => {
  const line = Network.fromLinks([
    { source: 'a', target: 'b', delay: 1 },
    { source: 'b', target: 'c', delay: 1 },
  ]);
  expectError(() => chooseRelays(line, options), code, message);
});

it("a site's loss rewires the sites behind it, and splits its members among those with room", () => {
  const network = Network.fromLinks(
    [
      'o a 10',
      'a b 10',
      'o b 50',
      'o spare 1',
      'a ann 5',
      'b ann 5',
      'o ann 90',
      'b bo 5',
      'spare ann 1',
    ].map((link) => {
      const [source, target, delay] = link.split(' ');
      return { source, target, delay: Number(delay) };
    }),
  );
  const { sites, share } = chooseRelays(network, {
    root: 'o',
    count: 2,
    existing: ['a', 'b'],
    candidates: ['spare'],
    members: ['ann', 'bo'],
    weight: (id) => ({ ann: 70, bo: 30 })[id],
    capacity: (id) => (id === 'o' ? 20 : 70),
    target: { share: 1, delay: 60 },
  });
  expect([share, sites.get('a').loss, sites.get('b').loss]).toEqual([
    1,
    { share: 0.7, unserved: 10, takenOver: new Map(Object.entries({ b: 40, o: 20 })) },
    { share: 0.7, unserved: 30, takenOver: new Map() },
  ]);
});

it('opens a chain of sites where the root has no link to the last, and reports its progress', () => {
  const ids = Array.from({ length: 40 }, (_, i) => `n${i}`);
  const network = Network.fromLinks(
    ids.slice(1).map((target, i) => ({ source: ids[i], target, delay: 1 })),
  );
  const shares = [];
  const { relays } = chooseRelays(network, {
    root: 'n0',
    members: ['n7'],
    minimize: 'cost',
    rent: 1,
    onProgress: (done, total) => shares.push(done / total),
  });
  expect([relays, shares]).toEqual([ids.slice(1, 7), shares.toSorted((a, b) => a - b)]);
  expect(shares.at(-1)).toBeLessThanOrEqual(1);
});

it.each([2, 3, 8])(
  'finds a site that is fast only through another, among 200 decoys, at a count of %d',
  (count) => {
    const link = (source, target, delay) => ({ source, target, delay });
    const decoys = Array.from({ length: 200 }, (_, i) => [
      link('o', `x${i}`, 90),
      link(`x${i}`, 'm', 90),
    ]);
    const network = Network.fromLinks([
      ...decoys.flat(),
      link('o', 'a', 10),
      link('a', 'b', 10),
      link('b', 'm', 10),
      link('o', 'b', 500),
      link('o', 'm', 100),
    ]);
    const candidates = network.nodes().filter((id) => id !== 'm');
    expect(chooseRelays(network, { root: 'o', members: ['m'], candidates, count })).toMatchObject({
      relays: ['a', 'b'],
      mean: 30,
    });
  },
);

it.each([undefined, 12])(
  'takes the few large sites among many small ones, at a count of %s',
  (count) => {
    const random = new Random(1);
    const ids = Array.from({ length: 300 }, (_, i) => i);
    const network = Network.fromMatrix(
      ids,
      ids.map(() => ids.map(() => 1 + random.below(200))),
    );
    const { cost, violations } = chooseRelays(network, {
      minimize: 'cost',
      rent: 100,
      count,
      capacity: (id) => (id % 5 < 3 ? 2 : 30),
      effort: 0.02,
    });
    expect([cost.total, violations]).toEqual([1000, []]);
  },
);

describeData('on the OR-Library instances', () => {
  it('is on average within 0.02% of the optimum', async () => {
    const instances = medianFiles().slice(0, 9).map(readMedianInstance);
    const gapAt = (effort) =>
      instances.reduce((sum, { distances, count, optimum }) => {
        const { mean } = chooseRelays(Network.fromMatrix([...distances.keys()], distances), {
          count,
          effort,
        });
        expect(mean * distances.length).toBeGreaterThan(optimum - 1e-6);
        return sum + (100 * ((mean * distances.length) / optimum - 1)) / instances.length;
      }, 0);
    await expectGate(gapAt, 0.02);
  });
});
