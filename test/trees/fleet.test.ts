import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  AoiManager,
  buildTree,
  checkTree,
  GroupManager,
  Network,
  simulateFailure,
} from '../../src/index.js';
import { modelledCities } from '../../src/sim/index.js';
import { errorOf, expectError } from '../support/errors.js';
import { links } from '../support/links.js';
import { atMost, leastCosts, nearlyEqual } from '../support/oracles.js';
import { fleetOptions, realiseFleet, scenarios } from '../support/scenarios.js';

it('under any mix of options the lower bound holds, and auto nearly always finds the optimum', () => {
  const counts = { feasible: 0, late: 0, dear: 0 };
  fc.assert(
    fc.property(
      scenarios({ maxNodes: 6 }),
      fleetOptions(),
      fc.constantFrom('cost', 'cost', 'delay', 'diameter'),
      (scenario, drawn, minimize) => {
        const { network, options } = realiseFleet(scenario, drawn);
        const least = leastCosts(network, options);
        fc.pre(least.any < Infinity);
        const { rent, hopDelay, root, members, relays, leaves } = options;
        const free = buildTree(network, {
          rent,
          hopDelay,
          root,
          members,
          relays,
          leaves,
          algorithm: 'exact',
        });
        expect([nearlyEqual(free.metrics.cost, least.any), free.lowerBound]).toEqual([
          true,
          free.metrics.cost,
        ]);

        const build = () => buildTree(network, { ...options, minimize });
        const tree = errorOf(build) ? undefined : build();
        const floor = tree?.violations.length ? least.any : least.withinBounds;
        expect(tree?.lowerBound ?? 0).toSatisfy((bound) => atMost(bound, floor));
        if (!tree || tree.unattainable.length > 0)
          return void expect(least.withinBounds).toBe(Infinity);
        if (least.withinBounds === Infinity || minimize !== 'cost') return;
        counts.feasible++;
        counts.late += tree.violations.length > 0;
        counts.dear += !atMost(tree.metrics.cost, least.withinBounds);
      },
    ),
  );
  expect(counts.late).toBe(0);
  expect(counts.dear).toBeLessThan(counts.feasible / 50);
});

it('a tree that must miss its limit on hops is not called optimal for that', () => {
  const network = links(['r', 'a', 1], ['a', 'b', 1], ['r', 'b', 50], ['b', 'c', 1]);
  const tree = buildTree(network, { root: 'r', members: ['a', 'b', 'c'], maxHops: 1 });
  expect([tree.metrics.cost, tree.lowerBound]).toEqual([52, 3]);
});

const CITIES = modelledCities();
const [ROOT, ...OTHERS] = CITIES.nodes();
const GROUP = { root: ROOT, members: OTHERS.filter((_, i) => i % 3 === 0) };

it('rent keeps relays out of a tree, and a limit on hops keeps it shallow', () => {
  const star = Network.fromLinks(
    ['a', 'b', 'c'].flatMap((id, i, all) => [
      { source: id, target: 'hub', delay: 6 },
      { source: id, target: all[(i + 1) % 3], delay: 10 },
    ]),
  );
  const metrics = (rent) => buildTree(star, { root: 'a', members: ['b', 'c'], rent }).metrics;
  expect([metrics(1), metrics(3)]).toMatchObject([
    { cost: 19, rent: 1, relays: 1 },
    { cost: 20, rent: 0, relays: 0 },
  ]);
  const shallow = buildTree(CITIES, { ...GROUP, maxHops: 3, maxDegree: 4 });
  expect([
    buildTree(CITIES, GROUP).metrics.hops > 5,
    shallow.metrics.hops,
    shallow.violations,
  ]).toEqual([true, 3, []]);
});

it('more effort never gives a larger diameter, with hop delays too', () => {
  for (let i = 0; i < 12; i++) {
    const request = {
      root: ROOT,
      members: OTHERS.slice(4 * i, 4 * i + 6),
      relays: [],
      minimize: 'diameter',
      hopDelay: (id) => 9 * id.length,
    };
    const diameters = [0, 0.02, 0.3].map(
      (effort) => buildTree(CITIES, { ...request, effort }).metrics.diameter,
    );
    expect([atMost(diameters[1], diameters[0]), atMost(diameters[2], diameters[1])]).toEqual([
      true,
      true,
    ]);
  }
});

describe('a bound that no tree can meet', () => {
  const line = Network.fromLinks([
    { source: 'a', target: 'b', delay: 10 },
    { source: 'b', target: 'c', delay: 10 },
  ]);

  it('is listed with the least limit that would do', () => {
    expect(
      buildTree(line, { root: 'a', members: ['b', 'c'], maxDelay: 15, maxHops: 1, hopDelay: 2 })
        .unattainable,
    ).toEqual([
      { node: 'c', bound: 'delay', limit: 15, least: 22 },
      { node: 'c', bound: 'hops', limit: 1, least: 2 },
    ]);
    const avoidable = buildTree(CITIES, { ...GROUP, maxStretch: 1.1, algorithm: 'mst' });
    expect([avoidable.violations.length > 0, avoidable.unattainable]).toEqual([true, []]);
  });

  it('on the degree is an error with the least limit that would do', () => {
    const relays = Array.from({ length: 8 }, (_, i) => `r${i}`);
    const players = Array.from({ length: 200 }, (_, i) => `p${i}`);
    const network = Network.fromLinks(
      relays.flatMap((source) =>
        ['origin', ...players].map((target) => ({ source, target, delay: 10 })),
      ),
    );
    const build = (maxDegree) =>
      buildTree(network, {
        root: 'origin',
        members: players,
        leaves: players,
        maxDegree,
        effort: 0,
      });
    expectError(
      () => build(25),
      'DEGREE_INFEASIBLE',
      /No tree can keep.*The least limit that would do is 26\./,
    );
    expect(build(26).violations).toEqual([]);
  });
});

it.each([
  [{ rent: -1 }, /rent must be a finite number/],
  [{ hopDelay: () => Number.NaN }, /hopDelay\("\w+"\) must be/],
  [{ maxDelay: () => undefined }, /maxDelay\("\w+"\) must be/],
  [{ maxHops: 0 }, /maxHops must be a whole number of at least 1/],
])('refuses %o', (options, message) => {
  expectError(() => buildTree(CITIES, { ...GROUP, ...options }), 'INVALID_OPTION', message);
});

it('a group keeps to hops, hop delays and the limit of each member as it changes', () => {
  const maxDelay = (id) => 1.25 * CITIES.link(ROOT, id).delay + 15;
  const options = { root: ROOT, rent: 5, hopDelay: 4, maxHops: 3, maxDelay };
  const groups = new GroupManager(modelledCities(), { ...options, pool: OTHERS.slice(0, 20) });
  for (const [i, id] of GROUP.members.entries()) {
    groups.join('g', id);
    if (i % 4 === 3) groups.leave('g', GROUP.members[i - 2]);
    const tree = groups.tree('g');
    expect(groups.members('g').filter((member) => tree.delayTo(member) > maxDelay(member))).toEqual(
      [],
    );
    expect(tree.metrics).toSatisfy(({ hops, rent, relays }) => hops <= 3 && rent === 5 * relays);
  }
});

it("a tile's tree leaves its players a hop, and time for the hop delay at their home", () => {
  const links = [
    ['origin', 'near', 10, 1],
    ['near', 'far', 10, 1],
    ['origin', 'far', 19, 50],
    ['far', 'ann', 5, 1],
  ];
  const parentOfFar = (options) => {
    const network = Network.fromLinks(
      links.map(([source, target, delay, cost]) => ({ source, target, delay, cost })),
    );
    const groups = new GroupManager(network, {
      root: 'origin',
      pool: ['near', 'far'],
      maxStretch: Infinity,
      ...options,
    });
    const aoi = new AoiManager(groups, { tileSize: 1, range: 0 });
    aoi.move('ann', 0, 0);
    aoi.commit();
    expect(groups.tree('0,0').violations).toEqual([]);
    return groups.tree('0,0').parent('far');
  };
  const choices = [
    {},
    { maxHops: 2 },
    { hopDelay: 3, maxDelay: () => 31 },
    { hopDelay: 3, maxDelay: () => 30 },
  ];
  expect(choices.map(parentOfFar)).toEqual(['near', 'origin', 'near', 'origin']);
});

it('simulateFailure names who is cut off, and repairs the tree without the node', () => {
  const options = { ...GROUP, maxDegree: 3, maxStretch: 1.5, hopDelay: 1 };
  const tree = buildTree(CITIES, options);
  const isBelow = (id, node) =>
    id !== ROOT && (tree.parent(id) === node || isBelow(tree.parent(id), node));
  for (const node of new Set(tree.edges.map(([parent]) => parent).filter((id) => id !== ROOT))) {
    const { cutOff, repaired, detached } = simulateFailure(CITIES, options, tree, node);
    const members = GROUP.members.filter((id) => id !== node);
    expect(cutOff.toSorted()).toEqual(members.filter((id) => isBelow(id, node)).sort());
    expect([
      repaired.has(node),
      detached,
      repaired.violations,
      checkTree(CITIES, { root: ROOT, members }, repaired),
    ]).toEqual([false, [], [], []]);
  }
  expect(simulateFailure(CITIES, options, tree, ROOT).repaired).toBeUndefined();
  const line = Network.fromLinks([
    { source: 'a', target: 'b', delay: 1 },
    { source: 'b', target: 'c', delay: 1 },
  ]);
  const request = { root: 'a', members: ['c'] };
  expect(simulateFailure(line, request, buildTree(line, request), 'b').detached).toEqual(['c']);
});

it("simulateFailure keeps the tree's stretch limit, though the fastest route is lost", () => {
  const network = links(['o', 'fast', 10], ['fast', 'a', 10], ['o', 'a', 100]);
  const request = { root: 'o', members: new Set(['a']).values(), maxStretch: 1.5 };
  const tree = buildTree(network, { ...request, members: ['a'] });
  const { repaired } = simulateFailure(network, request, tree, 'fast');
  expect(repaired.violations).toEqual([{ node: 'a', bound: 'delay', value: 100, limit: 30 }]);
  expect(network.link('o', 'fast').delay).toBe(10);
});

it('adh joins no leaves at a relay that the root cannot reach', () => {
  const network = links(
    ['o', 'a', 5],
    ['o', 'x', 5],
    ['x', 'b', 5],
    ['cut off', 'a', 1],
    ['cut off', 'b', 1],
  );
  const tree = buildTree(network, {
    root: 'o',
    members: ['a', 'b'],
    leaves: ['a', 'b'],
    algorithm: 'adh',
  });
  expect(tree.metrics.cost).toBe(15);
});
