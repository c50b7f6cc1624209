import fc from 'fast-check';
import { expect, it } from 'vitest';
import { medianFiles, readMedianInstance } from '../../bench/data.js';
import { chooseRelays, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { DelayTable } from '../../src/sites/delay-table.js';
import { searchBySwaps } from '../../src/sites/search.js';
import { describeData } from '../support/data.js';
import { errorOf, expectError } from '../support/errors.js';
import { fastestDelays, nearlyEqual, subsets } from '../support/oracles.js';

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
  return { network, options: { ...options, root: seed % 2 ? ids[0] : undefined } };
}

function naiveDelays(network, { members, root }, relays) {
  const fromRoot = root && fastestDelays(network, { root, members: [] });
  const via = (relay, id) =>
    (root ? (fromRoot.get(relay) ?? Infinity) : 0) +
    (relay === id ? 0 : (network.link(relay, id)?.delay ?? Infinity));
  return members.map((id) => Math.min(...relays.map((relay) => via(relay, id))));
}

it.each(['mean', 'worst'])(
  'the least %s delay equals that of brute force, also by swaps alone',
  (minimize) => {
    fc.assert(
      fc.property(fc.nat(), (seed) => {
        const { network, options } = randomRequest(seed);
        const { candidates, members, count, weight, root } = options;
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
          sites.relays.length,
          nearlyEqual(sites[minimize], best),
          nearlyEqual(figureOf(sites.relays), best),
        ]).toEqual([count, true, true]);
        for (const id of members)
          expect([sites.delays.get(id)]).toEqual(
            naiveDelays(network, { members: [id], root }, [sites.homes.get(id)]),
          );

        const problem = {
          table: new DelayTable(network, members, candidates, root),
          weights: Float64Array.from(members, weight),
          count,
          minimize,
        };
        const { open } = searchBySwaps(problem, 100_000, new Random(seed));
        expect(figureOf(Array.from(open, (site) => candidates[site]))).toSatisfy((figure) =>
          nearlyEqual(figure, best),
        );
      }),
      { numRuns: 60 },
    );
  },
);

it.each([
  [{ count: 4 }, 'INVALID_OPTION', /`count` is 4, but there are only 3 candidates/],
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

describeData('on the OR-Library instances', () => {
  it('is on average within 0.15% of the optimum', () => {
    const gaps = medianFiles()
      .slice(0, 9)
      .map((file) => {
        const { distances, count, optimum } = readMedianInstance(file);
        const { mean } = chooseRelays(Network.fromMatrix([...distances.keys()], distances), {
          count,
        });
        return 100 * ((mean * distances.length) / optimum - 1);
      });
    expect(Math.min(...gaps)).toBeGreaterThan(-1e-9);
    expect(gaps.reduce((sum, gap) => sum + gap) / gaps.length).toBeLessThanOrEqual(0.15);
  });
});
