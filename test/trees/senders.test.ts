import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { allSenders } from '../../bench/sharing-scenarios.js';
import { algorithms, buildTree, Network, simulateFailure } from '../../src/index.js';
import { proveTree } from '../../src/milp/index.js';
import { Random } from '../../src/random.js';
import { describeData } from '../support/data.js';
import { errorOf, expectError } from '../support/errors.js';
import { differencesFrom, flood, floodMetrics, sendersOf, violationsOf } from '../support/flood.js';
import { expectGate } from '../support/gate.js';
import { links } from '../support/links.js';
import { atMost, forEachTree, subsets } from '../support/oracles.js';
import { fleetOptions, realiseFleet, scenarios } from '../support/scenarios.js';
import { expectValid } from '../support/valid.js';

/** Small requests with senders. The last of `picks` decides whether the root is given. */
function requests(maxNodes) {
  const picks = fc.option(fc.array(fc.nat(), { minLength: 1, maxLength: 4 }), { freq: 2 });
  return fc
    .tuple(scenarios({ maxNodes }), fleetOptions(), picks, fc.boolean(), fc.boolean())
    .map(([scenario, fleet, picked, hasRoot, hasStretch]) => {
      const { network, options } = realiseFleet(scenario, fleet);
      const { ids, stretch } = scenario;
      const senders = picked?.map((n) => ids[n % ids.length]) ?? 'all';
      const root = hasRoot || options.members.length === 0 ? options.root : undefined;
      const maxStretch = hasStretch ? stretch : undefined;
      return { network, options: { ...options, senders, root, maxStretch } };
    });
}

function tryBuild(network, options) {
  let tree = null;
  const error = errorOf(() => {
    tree = buildTree(network, options);
  });
  if (error) expect(['UNREACHABLE', 'DEGREE_INFEASIBLE']).toContain(error.code);
  return tree;
}

/** The flood's figures for every valid tree within the degree limits. */
function allTrees(network, options) {
  const { root, members, relays = network.nodes(), leaves = [] } = options;
  const senders = sendersOf(options);
  const terminals = [...new Set([senders, members, root ?? []].flat())];
  const spare = relays.filter(
    (id) => !terminals.includes(id) && !leaves.includes(id) && network.neighbours(id).length > 0,
  );
  const isLoneSender = (id) => senders.length === 1 && id === senders[0] && id === (root ?? id);
  const found = [];
  for (const used of subsets(spare)) {
    forEachTree(
      network,
      [...terminals, ...used],
      () => true,
      (parents) => {
        const edges = [...parents];
        const isRootAlone = senders.every(isLoneSender);
        if (!isRootAlone && edges.some(([child, parent]) => !network.link(child, parent))) return;
        const degreeOf = (id) => edges.filter((edge) => edge.includes(id)).length;
        if (used.some((id) => degreeOf(id) < 2)) return;
        if (leaves.some((id) => degreeOf(id) > 1 && !isLoneSender(id))) return;
        found.push(floodMetrics(network, { ...options, maxStretch: undefined }, edges));
      },
    );
  }
  return found.filter(({ violations }) => !violations.some((text) => text.endsWith(' degree')));
}

it('measures the tree of every algorithm as a flood from each sender does', () => {
  const algorithm = fc.constantFrom('auto', ...algorithms.filter((name) => name !== 'exact'));
  fc.assert(
    fc.property(requests(9), algorithm, ({ network, options }, name) => {
      const request = { ...options, algorithm: name, effort: 0.05 };
      const tree = tryBuild(network, request);
      if (!tree) return;
      const expected = floodMetrics(network, options, tree.edges);
      expectValid(network, request, tree);
      expect(differencesFrom(expected, tree)).toEqual([]);
      expect(violationsOf(tree)).toEqual(expected.violations);
      expect(tree.senders.toSorted()).toEqual(sendersOf(options).sort());
      expect(tree.root).toBe(options.root ?? tree.root);
      for (const sender of tree.senders) {
        const hops = flood((a, b) => network.link(a, b), tree.edges, sender, options.hopDelay);
        for (const { to, from, delay } of [{ to: sender, delay: 0 }, ...hops]) {
          const next = hops.filter((hop) => hop.from === to).map((hop) => hop.to);
          expect(tree.nextHops(to, from).toSorted()).toEqual(next.sort());
          expect(Math.abs(tree.delayBetween(sender, to) - delay)).toBeLessThanOrEqual(1e-9 * delay);
        }
      }
    }),
  );
});

it('finds the best tree of a small group, and no bound above it', () => {
  const minimize = fc.constantFrom('cost', 'cost', 'delay');
  fc.assert(
    fc.property(requests(6), minimize, ({ network, options }, aim) => {
      const request = { ...options, maxStretch: undefined, minimize: aim };
      const all = allTrees(network, request);
      const tree = tryBuild(network, request);
      expect(tree !== null).toBe(all.length > 0);
      const valid = all.filter(({ violations }) => violations.length === 0);
      if (valid.length === 0) return;
      const least = (name) => Math.min(...valid.map(({ metrics }) => metrics[name]));
      expect(tree.violations).toEqual([]);
      expect(tree.metrics[aim]).toBeLessThanOrEqual(least(aim) * (1 + 1e-9) + 1e-9);
      expect(atMost(tree.lowerBound ?? 0, least('cost') + 1e-9)).toBe(true);
    }),
  );
});

it('stretches the farthest pair exactly among many senders', () => {
  const random = new Random(3);
  for (let round = 0; round < 20; round++) {
    const ids = Array.from({ length: 24 }, (_, i) => `n${i}`);
    const rows = ids.map(() => ids.map(() => (random.float() < 0.5 ? null : 1 + random.below(99))));
    const network = Network.fromMatrix(ids, rows);
    const options = {
      members: ids.slice(4),
      leaves: ids.slice(18),
      senders: 'all',
      hopDelay: round % 3,
      maxStretch: 1,
      algorithm: 'mst',
    };
    const tree = buildTree(network, options);
    expect(violationsOf(tree)).toEqual(floodMetrics(network, options, tree.edges).violations);
    expect(tree.unattainable).toEqual([]);
    const { limit } = tree.violations[0];
    const tighter = buildTree(network, { ...options, maxDelay: limit - 0.5 });
    expect(Math.max(...tighter.unattainable.map(({ least }) => least))).toBe(limit);
  }
});

describe('on a line of three', () => {
  const line = () => links(['a', 'b', 10], ['b', 'a', 30], ['b', 'c', 5], ['a', 'c', 100]);
  const all = { members: ['a', 'b', 'c'], senders: 'all' };

  it('goes by direction, and reads an iterator once', () => {
    const tree = buildTree(line(), { ...all, members: all.members.values(), hopDelay: 2 });
    expect([tree.delayBetween('a', 'c'), tree.delayBetween('c', 'a')]).toEqual([17, 37]);
    expect([tree.metrics.delay, tree.metrics.cost]).toEqual([37, (15 + 35 + 35) / 3]);
    expect(tree.lowerBound).toBeUndefined();
  });

  it('refuses what makes no sense', () => {
    const tree = buildTree(line(), all);
    expectError(() => tree.nextHops('a', 'c'), 'UNKNOWN_NODE', /no neighbour/);
    expectError(() => buildTree(line(), { ...all, senders: [] }), 'INVALID_OPTION', /Nobody sends/);
    expectError(() => buildTree(line(), { ...all, senders: 'a' }), 'INVALID_OPTION', /senders/);
    expectError(() => buildTree(line(), { ...all, senders: ['x'] }), 'UNKNOWN_NODE', /"x"/);
  });

  it('proves only what does not rest on the senders', async () => {
    await expect(proveTree(line(), all)).rejects.toThrow(/same both ways/);
    const even = { ...all, symmetric: true, maxDegree: 2 };
    await expect(proveTree(line(), { ...even, maxDelay: 50 })).rejects.toThrow(/no bound on delay/);
    expect(await proveTree(line(), even)).toMatchObject({ status: 'optimal', lowerBound: 25 });
  });

  it.each([
    ['a', ['b', 'c'], 1],
    ['b', ['a', 'c'], 1],
  ])('is repaired when %s fails', (node, cutOff, edgeCount) => {
    const failure = simulateFailure(line(), all, buildTree(line(), all), node);
    expect([failure.cutOff.toSorted(), failure.detached]).toEqual([cutOff, []]);
    expect([failure.repaired.edges.length, failure.repaired.senders.toSorted()]).toEqual([
      edgeCount,
      cutOff,
    ]);
  });
});

describeData('on the cases in which all send', () => {
  it.each([
    [12, 0.5],
    [45, 1.5],
  ])('groups of %i meet their bounds within %d percent of the best', async (size, gap) => {
    await expectGate(async (effort) => {
      const figures = await allSenders(size, 3, effort);
      if (effort === 1) expect(figures.missed).toBe(0);
      return figures.gap;
    }, gap);
  });
});
