import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dataPath, readCases } from '../../bench/data.js';
import { readNetwork } from '../../src/formats/index.js';
import { checkTree, Network } from '../../src/index.js';
import { narrowed } from '../../src/milp/costs.js';
import { proveTree } from '../../src/milp/index.js';
import { Random } from '../../src/random.js';
import { describeData } from '../support/data.js';
import { leastCosts, naiveViolations, nearlyEqual } from '../support/oracles.js';
import { fleetOptions, realiseFleet, scenarios } from '../support/scenarios.js';

function randomNetwork(size, seed, costOf = (weight) => weight) {
  const random = new Random(seed);
  const ids = [...Array(size).keys()].map(String);
  const weight = () => 1 + random.below(100);
  return Network.fromLinks(
    ids.flatMap((source) =>
      ids.map((target) => ({ source, target, delay: weight(), cost: costOf(weight(), random) })),
    ),
  );
}

async function expectBruteForce(network, options, seen) {
  const optimum = leastCosts(network, options).withinBounds;
  // Without effort, `auto` leaves the finding as well as the proving to the solver.
  const { status, tree, lowerBound } = await proveTree(network, { ...options, effort: 0 });
  seen.add(status);
  if (optimum === Infinity)
    return void expect([status, tree, lowerBound]).toEqual(['infeasible', undefined, Infinity]);
  expect([
    status,
    checkTree(network, options, tree),
    naiveViolations(network, options, tree.edges),
  ]).toEqual(['optimal', [], []]);
  expect([nearlyEqual(tree.metrics.cost, optimum), tree.lowerBound, lowerBound]).toEqual([
    true,
    tree.metrics.cost,
    tree.metrics.cost,
  ]);
}

it('agrees with brute force under any mix of options', async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(scenarios({ maxNodes: 6 }), fleetOptions(), async (scenario, drawn) => {
      const { network, options } = realiseFleet(scenario, drawn);
      fc.pre(leastCosts(network, options).any < Infinity);
      await expectBruteForce(network, options, seen);
    }),
  );
  expect(seen).toEqual(new Set(['optimal', 'infeasible']));
});

it('agrees with brute force where only the bounds together rule trees out', async () => {
  const seen = new Set();
  for (let seed = 0; seed < 40; seed++) {
    const options = {
      root: '0',
      members: ['1', '2', '3', '4'],
      maxDegree: 2,
      maxDelay: 60 + 2 * seed,
      hopDelay: 3,
      rent: 4,
      maxHops: 3,
    };
    await expectBruteForce(randomNetwork(6, seed), options, seen);
  }
  expect(seen).toEqual(new Set(['optimal', 'infeasible']));
});

it('agrees with brute force where costs span twelve orders of magnitude', async () => {
  const seen = new Set();
  const costOf = (weight, random) => (random.below(3) === 0 ? 1e9 : weight / 1000);
  for (let seed = 0; seed < fc.readConfigureGlobal().numRuns; seed++) {
    const members = ['1', '2', '3', '4', '5'];
    const options = { root: '0', members, maxDegree: 2, maxDelay: 90 + (seed % 120) };
    await expectBruteForce(randomNetwork(6, seed, costOf), options, seen);
  }
  expect(seen).toContain('optimal');
});

it('lowers a forbidding price, and leaves other costs alone', () => {
  expect(narrowed([1, 2, 1e9, 1e9 + 3, 2e9], 5)).toEqual([1, 2, 60, 63, 120]);
  for (const costs of [[], [0, 7], [5, 5, 5], [1, 2, 1e9, 1.5e9], [3, 40]])
    expect(narrowed(costs, 5)).toEqual(costs);
});

it("does not accept a tree that is late by less than the solver's tolerance", async () => {
  const link = (source, target, delay, cost) => ({ source, target, delay, cost });
  // Each of the cheap links lies on some route that is in time, but the route of all three is not.
  const network = Network.fromLinks([
    link('r', 'a', 40, 1),
    link('a', 'b', 30, 1),
    link('b', 'm', 30 + 1e-8, 1),
    link('r', 'x', 1, 20),
    link('x', 'a', 1, 20),
    link('r', 'b', 1, 30),
    link('b', 'y', 1, 25),
    link('y', 'm', 1, 25),
  ]);
  const { status, tree } = await proveTree(network, { root: 'r', members: ['m'], maxDelay: 100 });
  expect([status, tree.metrics.cost, tree.violations]).toEqual(['optimal', 31, []]);
});

it('stops at the time limit with what it has, and tells of its progress', async () => {
  const network = randomNetwork(30, 1);
  const progress = [];
  const options = {
    root: '0',
    members: network.nodes().slice(1, 25),
    maxDegree: 3,
    maxDelay: 110,
    timeLimitMs: 700,
  };
  const { status, tree, lowerBound } = await proveTree(network, {
    ...options,
    onProgress: (step) => progress.push(step),
  });
  expect([status, tree.violations, lowerBound > 0 && lowerBound < tree.metrics.cost]).toEqual([
    'unknown',
    [],
    true,
  ]);
  expect(progress[0].cost).toBeGreaterThanOrEqual(tree.metrics.cost);
});

it('refuses another objective, and a request past its limit', async () => {
  const network = randomNetwork(120, 1);
  const group = { root: '0', members: network.nodes().slice(1, 60) };
  await expect(proveTree(network, { ...group, minimize: 'delay' })).rejects.toThrow(
    /minimize must be one of cost/,
  );
  await expect(proveTree(network, { ...group, maxDegree: 2, effort: 0 })).rejects.toMatchObject({
    code: 'TOO_LARGE',
  });
});

describeData('on the priced cases', () => {
  it('proves the known optimum of the smallest', async () => {
    for (const { network, cost, proven: _, witness: __, ...options } of readCases('priced')
      .filter(({ members }) => members.length <= 10)
      .slice(0, 3)) {
      const { status, lowerBound } = await proveTree(
        await readNetwork(dataPath('fleet', network)),
        options,
      );
      expect([status, lowerBound]).toEqual(['optimal', expect.closeTo(cost, 9)]);
    }
  });
});
