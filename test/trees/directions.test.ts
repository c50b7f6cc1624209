import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildTree, GroupManager, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { errorOf } from '../support/errors.js';
import { atMost, nearlyEqual, optimalCost } from '../support/oracles.js';
import { realise, scenarios } from '../support/scenarios.js';

/** Each line is a source, a target, a delay and perhaps a cost. */
const network = (...lines) =>
  Network.fromLinks(
    lines
      .map((line) => line.split(' '))
      .map(([source, target, delay, cost = delay]) => ({
        source,
        target,
        delay: +delay,
        cost: +cost,
      })),
  );

const LOPSIDED = ['hq edge 150', 'edge hq 10', 'hq hop 40', 'hop edge 45'];

it.each(['auto', 'spt', 'dcsp', 'sph', 'dcsph'])(
  '%s goes round a link that is slow in the direction of the tree',
  (algorithm) => {
    const tree = buildTree(network(...LOPSIDED), {
      root: 'hq',
      members: ['edge'],
      maxDelay: 100,
      algorithm,
    });
    expect([tree.parent('edge'), tree.metrics.delay, tree.violations]).toEqual(['hop', 85, []]);
  },
);

it('reports the true delay of a tree that was chosen on the mean, unless the request is symmetric', () => {
  const request = { root: 'hq', members: ['edge'], maxDelay: 100, algorithm: 'mst' };
  expect(buildTree(network(...LOPSIDED), request).violations).toEqual([
    { node: 'edge', bound: 'delay', value: 150, limit: 100 },
  ]);
  expect(buildTree(network(...LOPSIDED), { ...request, symmetric: true }).metrics.delay).toBe(80);
});

it('sends through the node that is cheap to send from', () => {
  const prices = { hq: 10, thrifty: 3, a: 14, b: 14 };
  const ids = Object.keys(prices);
  const lines = ids.flatMap((from) => ids.map((to) => `${from} ${to} 20 ${prices[from]}`));
  expect(buildTree(network(...lines), { root: 'hq', members: ['a', 'b'] }).metrics.cost).toBe(16);
});

it("sspt takes the root's fastest way to the server, not the way back", () => {
  const links = [
    'hq x 1',
    'x hq 9',
    'x hub 1',
    'hub x 9',
    'hq y 9',
    'y hq 1',
    'y hub 9',
    'hub y 1',
    'hub m 1',
  ];
  expect(
    buildTree(network(...links), {
      root: 'hq',
      members: ['m'],
      server: 'hub',
      algorithm: 'sspt',
    }).delayTo('m'),
  ).toBe(3);
});

it('a group follows a change to one direction, and ignores one to the other', () => {
  const groups = new GroupManager(network('hq edge 50', 'hq hop 40', 'hop edge 45'), {
    root: 'hq',
    pool: ['hop'],
  });
  groups.join('g', 'edge');
  expect(groups.setLink('edge', 'hq', { delay: 500, oneWay: true })).toEqual([]);
  expect(groups.setLink('hq', 'edge', { delay: 500, oneWay: true })[0].added).toEqual([
    ['hq', 'hop'],
    ['hop', 'edge'],
  ]);
});

it('auto finds the optimum by direction on small networks', () => {
  fc.assert(
    fc.property(scenarios(), (scenario) => {
      const { network, options } = realise(scenario);
      fc.pre(!errorOf(() => buildTree(network, { ...options, algorithm: 'spt' })));
      const { metrics, lowerBound } = buildTree(network, { ...options, effort: 5 });
      const optimum = optimalCost(network, options);
      expect([nearlyEqual(metrics.cost, optimum), atMost(lowerBound, optimum)]).toEqual([
        true,
        true,
      ]);
    }),
  );
});

it('the lower bound holds on a large network whose directions have nothing in common', () => {
  for (let seed = 0; seed < 6; seed++) {
    const random = new Random(seed);
    const ids = [...Array(70).keys()];
    const rows = ids.map(() => ids.map(() => 1 + 99 * random.float()));
    const request = { root: 0, members: [1, 2, 3, 4, 5, 6], rent: seed % 2 };
    const [found, best] = ['auto', 'exact'].map((algorithm) =>
      buildTree(Network.fromMatrix(ids, rows), { ...request, algorithm }),
    );
    expect(found.lowerBound).toSatisfy((bound) => bound > 0 && atMost(bound, best.metrics.cost));
    expect(found.metrics.cost).toBeLessThan(1.1 * best.metrics.cost);
  }
});

it('of trees that cost the same, auto returns the fastest', () => {
  // Leaving the root costs 9 and any other link 2, so every chain costs the same. The nodes lie on a line.
  const places = { hq: 0, a: 170, b: 20, c: 150, d: 40, e: 190, f: 60 };
  const ids = Object.keys(places);
  const lines = ids.flatMap((from, i) =>
    ids
      .slice(i + 1)
      .map(
        (to) => `${from} ${to} ${5 + Math.abs(places[from] - places[to])} ${from === 'hq' ? 9 : 2}`,
      ),
  );
  for (const bounds of [{}, { maxDegree: 6 }])
    expect(
      buildTree(network(...lines), { root: 'hq', members: ids, ...bounds }).metrics,
    ).toMatchObject({ cost: 19, delay: 200 });
  const relays = network(
    'hq far 90 1',
    'far a 90 1',
    'far b 90 1',
    'hq near 9 1',
    'near a 9 1',
    'near b 9 1',
  );
  expect(buildTree(relays, { root: 'hq', members: ['a', 'b'] }).metrics).toMatchObject({
    cost: 3,
    delay: 18,
  });
});
