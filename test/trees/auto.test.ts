import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildTree, Network } from '../../src/index.js';
import { proveTree } from '../../src/milp/index.js';
import { Random } from '../../src/random.js';
import { errorOf, expectError } from '../support/errors.js';
import { expectGate } from '../support/gate.js';
import {
  atMost,
  fastestDelays,
  forEachTree,
  naiveMetrics,
  roles,
  subsets,
} from '../support/oracles.js';
import { runs } from '../support/runs.js';
import { realise, scenarios } from '../support/scenarios.js';
import { expectValid } from '../support/valid.js';

/** Connected, with whole-number delays and costs that have nothing to do with each other. */
function randomNetwork(random, size, density) {
  const weight = () => 1 + random.below(99);
  const links = Array.from({ length: size }, (_, source) =>
    Array.from({ length: source }, (_, target) => ({
      source,
      target,
      delay: weight(),
      cost: weight(),
    })).filter(({ target }) => target === source - 1 || random.float() < density),
  );
  return Network.fromLinks(links.flat());
}

function rank({ violations, metrics }, minimize) {
  const lateness = violations.reduce((sum, { value, limit }) => sum + value - limit, 0);
  return [violations.length, lateness, metrics[minimize]];
}

function isNoWorse(a, b) {
  const i = a.findIndex((figure, j) => Math.abs(figure - b[j]) > 1e-9 * Math.max(1, figure));
  return i < 0 || a[i] < b[i];
}

it('never costs more than sph without bounds', () => {
  fc.assert(
    fc.property(scenarios({ maxNodes: 12 }), fc.constantFrom(0, 1), (scenario, effort) => {
      const { network, options } = realise(scenario);
      fc.pre(!errorOf(() => buildTree(network, { ...options, algorithm: 'spt' })));
      const cost = (algorithm) =>
        buildTree(network, { ...options, algorithm, effort }).metrics.cost;
      expect(atMost(cost('auto'), cost('sph'))).toBe(true);
    }),
  );
});

it('is never worse for more effort', () => {
  const bounds = fc.record(
    { maxStretch: fc.constantFrom(1, 1.3, 4), maxDegree: fc.constantFrom(2, 3, 9) },
    { requiredKeys: [] },
  );
  const minimizes = fc.constantFrom('cost', 'cost', 'delay', 'diameter');
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom(0.05, 0.2, 1),
      bounds,
      minimizes,
      (seed, density, bound, minimize) => {
        const random = new Random(seed);
        const network = randomNetwork(random, 60, density);
        const [root, ...members] = random.sample(network.nodes(), 20);
        const ranks = [0, 0.01, 0.1, 0.5, 1, 2.5].map((effort) => {
          const tree = { violations: [], metrics: {} };
          const options = { root, members, minimize, effort, seed, ...bound };
          if (errorOf(() => Object.assign(tree, buildTree(network, options)))) return [Infinity];
          expectValid(network, options, tree);
          return rank(tree, minimize);
        });
        expect(ranks.filter((next, i) => i > 0 && !isNoWorse(next, ranks[i - 1]))).toEqual([]);
      },
    ),
    runs(0.33),
  );
});

it('finds the best-ranked tree of all on tiny networks, or that there is none', () => {
  const minimizes = fc.constantFrom('cost', 'delay', 'diameter');
  fc.assert(
    fc.property(
      scenarios({ maxNodes: 6 }),
      minimizes,
      fc.constantFrom(0.7, 1, 1.5),
      (scenario, minimize, slack) => {
        const { network, options, maxDegree } = realise(scenario);
        const fastest = fastestDelays(network, options);
        fc.pre(options.members.every((id) => fastest.has(id)));
        const maxDelay = slack * Math.max(0, ...options.members.map((id) => fastest.get(id)));
        const { terminals, spare, forwards } = roles(network, options);
        let best = [Infinity];
        for (const relays of subsets(spare)) {
          forEachTree(network, [...terminals, ...relays], forwards, (parents) => {
            const edges = [...parents].map(([child, parent]) => [parent, child]);
            if (
              edges
                .flat()
                .some((id) => edges.filter((edge) => edge.includes(id)).length > maxDegree(id))
            )
              return;
            const delayTo = (id) =>
              parents.has(id)
                ? delayTo(parents.get(id)) + network.link(parents.get(id), id).delay
                : 0;
            const violations = terminals
              .map((id) => ({ value: delayTo(id), limit: maxDelay }))
              .filter(({ value }) => !atMost(value, maxDelay));
            const found = rank(
              { violations, metrics: naiveMetrics(network, options, edges) },
              minimize,
            );
            if (isNoWorse(found, best)) best = found;
          });
        }
        const build = () =>
          buildTree(network, { ...options, maxDelay, maxDegree, minimize, effort: 3 });
        if (best[0] === Infinity) expectError(build, 'DEGREE_INFEASIBLE', /degree limits/);
        else
          expect(rank(build(), minimize)).toSatisfy(
            (found) => isNoWorse(found, best),
            String(best),
          );
      },
    ),
  );
});

// biome-ignore format: a table. By seed: the least cost within both bounds, as HiGHS proved it on a model of one flow for each member.
const OPTIMA = [
  Infinity, 257, 338, Infinity, 327, 184, Infinity, 192, Infinity, 299, 380, 301, Infinity, 349, 328,
  458, 174, 300, 215, 350, 334, 225, 380, 252, 372, 320, 336, Infinity, 293, 371,
];

it('is on time whenever any tree can be, and on average within 0.1% of the optimum', () => {
  const gapAt = (effort) => {
    const gaps = OPTIMA.flatMap((optimum, seed) => {
      const random = new Random(seed);
      const network = randomNetwork(random, 11, seed % 2 ? 1 : 0.35);
      const [root, ...members] = random.sample(network.nodes(), 8);
      const farthest = buildTree(network, { root, members, algorithm: 'spt' }).metrics.delay;
      const bounds = { maxDegree: seed % 3 ? 3 : 2, maxDelay: Math.ceil(1.4 * farthest) };
      const { metrics, violations } = buildTree(network, { root, members, ...bounds, effort });
      if (effort === 1) expect(violations.length === 0, `seed ${seed}`).toBe(optimum < Infinity);
      return optimum < Infinity ? Math.abs(100 * (metrics.cost / optimum - 1)) : [];
    });
    return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  };
  return expectGate(gapAt, 0.1);
});

describe('on small networks where greedy places are a trap', () => {
  const network = (text) =>
    Network.fromLinks(
      text
        .split(' ')
        .map((link) => link.split(',').map(Number))
        .map(([source, target, delay]) => ({ source, target, delay })),
    );

  it('misses a bound rather than give up on the degrees', () => {
    const links = '0,1,45 0,3,77 1,3,76 1,4,40 2,4,87 0,5,3 1,5,7 4,5,62 1,6,44';
    const { metrics } = buildTree(network(links), {
      root: 0,
      members: [2, 3, 4, 5, 6],
      maxDegree: 2,
      maxDelay: 124,
    });
    expect(metrics.degree).toBe(2);
  });

  it.each([
    ['0,1,61 0,2,36 1,2,10 0,3,66 1,3,85 2,3,96', [1, 2], [2, 3, 1, 2], 'delay', 61],
    [
      '0,1,79 0,2,99 1,2,18 0,3,97 1,3,3 2,3,47 0,4,74 1,4,11 2,4,95 3,4,58',
      [2, 4],
      [3, 2, 2, 1, 1],
      'cost',
      128,
    ],
  ])('finds the best tree on %s', (links, members, degrees, minimize, best) => {
    const tree = buildTree(network(links), {
      root: 0,
      members,
      maxDegree: (id) => degrees[id],
      minimize,
    });
    expect(tree.metrics[minimize]).toBe(best);
  });
});

it('does not let a hopeless member distort the tree', async () => {
  const network = randomNetwork(new Random(3), 11, 1);
  const group = { root: '0', members: network.nodes().slice(2, 10) };
  const maxDelay = buildTree(network, { ...group, algorithm: 'spt' }).metrics.delay + 20;
  const options = { ...group, maxDelay, maxDegree: 10 };
  const { lowerBound: optimum } = await proveTree(network, options);
  network.addNode('far');
  network.setLink('far', '0', { delay: 900, cost: 1 });
  const tree = buildTree(network, { ...options, members: [...options.members, 'far'], effort: 10 });
  expect(tree.violations.map(({ node }) => node)).toEqual(['far']);
  expect(tree.metrics.cost).toBe(optimum + 1);
});

describe('players as leaves of relays', () => {
  /** Each player has a link to the relay that was planned for it, and faster ones to the first few. */
  function plannedBackend(seed, relayCount, room) {
    const random = new Random(seed);
    const relays = Array.from({ length: relayCount }, (_, i) => `relay${i}`);
    const links = relays.flatMap((source, i) => [
      { source, target: 'origin', delay: 50 + random.below(50) },
      ...relays.slice(0, i).map((target) => ({ source, target, delay: 1 + random.below(20) })),
    ]);
    const players = Array.from({ length: relayCount * room }, (_, i) => {
      const source = `player${i}`;
      const planned = i % relayCount;
      links.push({ source, target: relays[random.below(planned + 1)], delay: random.below(30) });
      links.push({ source, target: relays[planned], delay: 30 + random.below(30) });
      return source;
    });
    const maxDegree = (id) => (id === 'origin' ? Infinity : room + 1);
    const options = { root: 'origin', members: players, leaves: players, maxDegree };
    return { network: Network.fromLinks(random.shuffle(links)), options };
  }

  it.each([
    [3, 2],
    [6, 5],
    [20, 100],
  ])('all find a place on %d relays with room for just %d each', (relays, room) => {
    for (let seed = 0; seed < 5; seed++) {
      const { network, options } = plannedBackend(seed, relays, room);
      const tree = buildTree(network, { ...options, effort: 0 });
      expectValid(network, options, tree);
      expect(tree.violations).toEqual([]);
    }
  });

  it('each take their cheapest relay that is on time, when there is room', () => {
    const { network, options } = plannedBackend(1, 10, 100);
    const tree = buildTree(network, { ...options, maxDegree: undefined, maxStretch: 1 });
    const limit = buildTree(network, { ...options, algorithm: 'spt' }).metrics.delay;
    const couldSave = (id) =>
      network.neighbours(id).some((relay) => {
        const { delay } = network.link(id, relay);
        return (
          tree.delayTo(relay) + delay <= limit && delay < network.link(id, tree.parent(id)).delay
        );
      });
    expect(tree.violations).toEqual([]);
    expect(options.members.filter(couldSave).length).toBeLessThan(10);
  });
});

it.each([
  [{ maxDelay: 500 }, 'INVALID_OPTION', /without bounds/],
  [{ maxDegree: 3 }, 'INVALID_OPTION', /without bounds/],
  [{ minimize: 'delay' }, 'INVALID_OPTION', /does not aim at the least delay/],
  [{ members: Array.from({ length: 14 }, (_, i) => i) }, 'TOO_LARGE', /12 members, not 13/],
])('exact refuses %o', (options, code, message) => {
  const network = randomNetwork(new Random(1), 20, 1);
  expectError(
    () => buildTree(network, { root: 0, members: [1], algorithm: 'exact', ...options }),
    code,
    message,
  );
});

it.each([
  [{ maxDelay: 200 }, 105],
  [{ maxDelay: 200, maxDegree: 3, maxHops: 2 }, 105],
  [{ maxDelay: 200, maxDegree: (id) => (id === 'r' ? 2 : 3) }, 115],
])('gives each member the earlier of two parents at one price, under %o', (bounds, delay) => {
  const network = Network.fromLinks(
    [
      ['origin', 'r', 100, 2],
      ['r', 'far', 20, 9],
      ['origin', 'far', 500, 9],
      ['r', 'near', 10, 9],
      ['origin', 'near', 5, 9],
      ['r', 'mid', 5, 9],
      ['origin', 'mid', 115, 9],
    ].map(([source, target, delay, cost]) => ({ source, target, delay, cost })),
  );
  const members = ['far', 'near', 'mid'];
  const tree = buildTree(network, { root: 'origin', members, leaves: members, ...bounds });
  expect([tree.metrics.cost, tree.violations]).toEqual([29, []]);
  expect(members.map((id) => tree.delayTo(id))).toEqual([120, 5, delay]);
});
