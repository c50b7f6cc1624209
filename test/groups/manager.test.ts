import { describe, expect, it } from 'vitest';
import { CITIES, dataPath } from '../../bench/data.js';
import { drift } from '../../bench/drift.js';
import { median } from '../../bench/measure.js';
import { readNetwork } from '../../src/formats/index.js';
import { AoiManager, bestConnected, buildTree, GroupManager, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { modelledCities } from '../../src/sim/index.js';
import { describeData } from '../support/data.js';
import { expectError } from '../support/errors.js';
import { links } from '../support/links.js';

function cityGroup(options) {
  const network = modelledCities();
  const groups = new GroupManager(network, { root: 'Frankfurt', ...options });
  for (const id of network.nodes().slice(1, 40)) groups.join('g', id);
  return { network, groups };
}

describe('GroupManager', () => {
  it('keeps room for a parent in an old root that gets one', () => {
    const root = (_, members) => members.at(-1);
    const groups = new GroupManager(links(['a', 'b', 1], ['b', 'c', 1]), { root, maxDegree: 1 });
    for (const id of ['a', 'b']) groups.join('g', id);
    expect(groups.join('g', 'c').detached).toEqual(['a']);
    expect(groups.tree('g').edges).toEqual([['c', 'b']]);
  });

  it('leaves alone a network that a callback of its own has first used', () => {
    const other = modelledCities();
    const build = () =>
      buildTree(other, { root: 'Tokyo', members: ['Lima', 'Cairo'], algorithm: 'sph' });
    const inside = [];
    cityGroup({
      maxDegree: () => {
        inside[0] ??= build();
        return 4;
      },
    });
    expect(build().metrics).toEqual(inside[0].metrics);
  });

  it('tells each change, and nothing for a repeat', () => {
    const groups = new GroupManager(links(['r', 'x', 1], ['x', 'a', 1]), {
      root: 'r',
      pool: ['x'],
    });
    const edges = [
      ['r', 'x'],
      ['x', 'a'],
    ];
    const change = {
      group: 'g',
      root: 'r',
      formerRoot: 'r',
      joined: [],
      left: [],
      added: [],
      removed: [],
      opened: [],
      closed: [],
      detached: [],
    };
    expect(groups.join('g', 'a')).toEqual({
      ...change,
      version: 1,
      formerRoot: undefined,
      joined: ['a'],
      added: edges,
      opened: edges,
      others: [],
    });
    expect(groups.join('g', 'a')).toEqual({ ...change, version: 1, others: [] });
    expect(groups.fail('x')).toEqual([
      { ...change, version: 2, removed: edges, closed: edges, detached: ['a'] },
    ]);
    expect(groups.setLink('r', 'a', { delay: 9 })).toEqual([
      { ...change, version: 3, added: [['r', 'a']], opened: [['r', 'a']] },
    ]);
    expect(groups.leave('g', 'a').root).toBeUndefined();
    expect([groups.groups(), groups.tree('g')]).toEqual([[], undefined]);
  });

  it('rebuilds to the very tree that buildTree gives', () => {
    const options = { algorithm: 'dcsph', maxStretch: 1.2 };
    const { network, groups } = cityGroup({ ...options, strategy: 'rebuild' });
    const fresh = buildTree(network, {
      ...options,
      root: 'Frankfurt',
      members: groups.members('g'),
      relays: [],
    });
    expect(groups.tree('g').edges).toEqual(fresh.edges);
  });

  it.each(['spt', 'sspt', 'mst', 'sph'])(
    'gives the tree of %s by default, and not that of auto',
    (algorithm) => {
      const { network, groups } = cityGroup({ algorithm });
      const request = { root: 'Frankfurt', members: groups.members('g'), relays: [] };
      expect(groups.tree('g').edges).toEqual(buildTree(network, { ...request, algorithm }).edges);
      expect(groups.tree('g').edges).not.toEqual(cityGroup().groups.tree('g').edges);
    },
  );

  it('keeps from a repair the pool nodes that its reducer does not offer', () => {
    const relaysUnder = (reducer) => {
      const network = links(['r', 'a', 12], ['r', 'x', 5], ['x', 'a', 5]);
      const groups = new GroupManager(network, { root: 'r', pool: ['x'], reducer });
      groups.join('g', 'a');
      return groups.tree('g').metrics.relays;
    };
    expect(['cm', 'none'].map(relaysUnder)).toEqual([0, 1]);
  });

  it('holds each member to 1.3 times its own fastest route or the 90th percentile, by default', () => {
    const { network, groups } = cityGroup();
    groups.addNode('slow');
    groups.setLink('slow', 'Frankfurt', { delay: 5000 });
    groups.join('g', 'slow');
    const fastest = (id) => network.link('Frankfurt', id).delay;
    const typical = groups
      .members('g')
      .map(fastest)
      .sort((a, b) => a - b)[35];
    const tree = groups.tree('g');
    expect(
      groups.members('g').filter((id) => tree.delayTo(id) > 1.3 * Math.max(fastest(id), typical)),
    ).toEqual([]);
  });

  it.each(['repair', 'rebuild'])(
    '%s does not flap on jitter, but leaves a link that goes bad',
    (strategy) => {
      const { network, groups } = cityGroup({ strategy, maxDegree: 4 });
      const random = new Random(1);
      const all = network
        .links()
        .filter(
          ({ source, target }) => groups.tree('g').has(source) && groups.tree('g').has(target),
        );
      const jitter = () =>
        all.flatMap(({ source, target, delay }) =>
          groups.setLink(source, target, { delay: delay * (0.98 + 0.04 * random.float()) }),
        );
      const changes = Array.from({ length: 8 }, jitter).flat();
      expect(changes).toEqual([]);

      const [parent, child] = groups.tree('g').edges[5];
      const [{ removed }] = groups.setLink(parent, child, { delay: 2000 });
      expect(removed).toContainEqual([parent, child]);
    },
  );

  it.each([
    [{ root: 'z' }, 'UNKNOWN_NODE', /root "z"/],
    [{ root: 'r', pool: ['z'] }, 'UNKNOWN_NODE', /pool node "z"/],
    [{ root: 'r', strategy: 'mend' }, 'INVALID_OPTION', /repair, rebuild/],
    [
      { root: 'r', algorithm: 'sspt', server: 'a', leaves: ['a'] },
      'INVALID_OPTION',
      /one of the leaves/,
    ],
    [{ root: 'r', relays: [] }, 'INVALID_OPTION', /no option "relays"/],
  ])('refuses %o', (options, code, message) => {
    expectError(() => new GroupManager(links(['r', 'a', 1]), options), code, message);
  });
});

describe('AoiManager', () => {
  function twoRelays(options) {
    const network = links(
      ['r', 'x', 10],
      ['r', 'y', 10],
      ['x', 'y', 1],
      ['a', 'x', 1],
      ['a', 'y', 5],
      ['b', 'x', 1],
      ['a', 'b', 0],
    );
    const groups = new GroupManager(network, { root: 'r', pool: ['x', 'y'], ...options });
    return { groups, aoi: new AoiManager(groups, { tileSize: 10, range: 0 }) };
  }

  it('moves one player to make room for another, and back to a relay that returns', () => {
    const { groups, aoi } = twoRelays({ maxDegree: 2 });
    aoi.move('a', 5, 5);
    aoi.commit();
    expect(aoi.neighbours('a')).toEqual(['x']);
    aoi.move('b', 5, 5);
    aoi.commit();
    expect([aoi.neighbours('a'), aoi.neighbours('b')]).toEqual([['y'], ['x']]);
    expect(groups.fail('y')).toMatchObject([{ detached: ['a'] }]);
    groups.addNode('y');
    groups.setLink('y', 'a', { delay: 1 });
    expect(groups.setLink('y', 'r', { delay: 1 })).toMatchObject([{ detached: [] }]);
  });

  it("leaves time for the last hop within a bound on players' delay", () => {
    for (const [maxDelay, parent] of [
      [16, 'x'],
      [15, 'r'],
    ]) {
      const { groups, aoi } = twoRelays({ maxDelay });
      groups.removeLink('a', 'x');
      groups.setLink('r', 'x', { delay: 10, cost: 1 });
      for (const id of ['a', 'b']) aoi.move(id, 5, 5);
      aoi.commit();
      expect([groups.tree('0,0').parent('y'), groups.tree('0,0').violations]).toEqual([parent, []]);
    }
  });

  it('keeps a player in its other groups as an ordinary member', () => {
    const { groups, aoi } = twoRelays();
    groups.join('before', 'a');
    aoi.move('a', 5, 5);
    aoi.commit();
    expect(groups.join('before', 'a').added).toEqual([]);
    groups.join('after', 'a');
    aoi.remove('a');
    aoi.commit();
    groups.fail('x');
    expect(['before', 'after'].map((name) => groups.tree(name).parent('a'))).toEqual(['y', 'y']);
  });

  it("keeps to the root's degree when leaves and peers share it", () => {
    const network = links(['r', 'a', 1], ['r', 'b', 1], ['r', 'c', 1]);
    const groups = new GroupManager(network, { root: 'r', maxDegree: 2, leaves: ['a', 'b'] });
    const aoi = new AoiManager(groups, { tileSize: 10, range: 0, peerForwarding: true });
    for (const id of ['a', 'b', 'c']) aoi.move(id, 5, 5);
    expect(aoi.commit()[0].detached).toHaveLength(1);
    expect(groups.tree('0,0').metrics.degree).toBe(2);
  });

  it('changes nothing for jitter on a border, or for a move that is taken back', () => {
    const { aoi } = twoRelays();
    aoi.move('a', 9.9, 5);
    aoi.commit();
    for (const x of [10.4, 9.7, 10.9, 9.1]) {
      aoi.move('a', x, 5);
      expect(aoi.commit()).toEqual([]);
    }
    aoi.move('a', 500, 5);
    aoi.move('a', 5, 5);
    expect(aoi.commit()).toEqual([]);
  });
});

describeData('repair on the measured cities', () => {
  it('stays within 5% of a fresh tree and within its bounds, for under one new parent per event', async () => {
    const network = await readNetwork(dataPath('latency', CITIES));
    const pool = bestConnected(network, 30);
    const options = { root: 'Chicago', maxDegree: 4, maxStretch: 1.3 };
    const groups = new GroupManager(network, { ...options, pool });
    const { start, steps } = drift(
      network.nodes().filter((id) => id !== options.root),
      2000,
      7,
    );
    for (const id of start) groups.join('g', id);
    let moved = 0;
    let late = 0;
    let ratios = 0;
    for (const [i, { joins, id, members }] of steps.entries()) {
      const { added, removed } = joins ? groups.join('g', id) : groups.leave('g', id);
      moved += added.filter(([, child]) => removed.some((edge) => edge[1] === child)).length;
      const { metrics, violations } = groups.tree('g');
      late += violations.length > 0;
      if (i % 5 === 0)
        ratios +=
          metrics.cost / buildTree(network, { ...options, members, relays: pool }).metrics.cost;
    }
    expect(moved / 2000).toBeLessThanOrEqual(1);
    expect(late).toBe(0);
    expect(ratios / 400).toBeLessThanOrEqual(1.05);
  });

  it('keeps the diameter within 5% of a fresh tree in the median', async () => {
    const network = await readNetwork(dataPath('latency', CITIES));
    const pool = bestConnected(network, 30);
    const options = { root: 'Chicago', maxDegree: 4, maxStretch: 1.3, minimize: 'diameter' };
    const groups = new GroupManager(network, { ...options, pool });
    const { start, steps } = drift(
      network.nodes().filter((id) => id !== options.root),
      1500,
      7,
    );
    for (const id of start) groups.join('g', id);
    const ratios = steps.flatMap(({ joins, id, members }, i) => {
      groups[joins ? 'join' : 'leave']('g', id);
      if (i % 25 > 0) return [];
      return (
        groups.tree('g').metrics.diameter /
        buildTree(network, { ...options, members, relays: pool }).metrics.diameter
      );
    });
    expect(median(ratios)).toBeLessThanOrEqual(1.05);
  });
});

describe('homes', () => {
  function play(lines, options, players) {
    const rows = lines
      .split(' ')
      .map((line) => line.split('-'))
      .map(([source, target, delay = 1]) => ({ source, target, delay: Number(delay) }));
    const groups = new GroupManager(Network.fromLinks(rows), {
      root: 'o',
      pool: ['A', 'B'],
      ...options,
    });
    const aoi = new AoiManager(groups, { tileSize: 1, range: 0 });
    for (const [i, id] of players.entries()) {
      aoi.move(id, i, 0);
      aoi.commit();
    }
    return groups;
  }

  it("open no relay past the root's degree, and move its own players to make room", () => {
    const maxDegree = (id) => (id === 'o' ? 3 : 9);
    const stuck = play('o-A o-B o-p o-q A-x B-y', { maxDegree }, [...'pqxy']);
    expect([stuck.neighbours('o').sort(), stuck.neighbours('y')]).toEqual([['A', 'p', 'q'], []]);
    const roomy = play('o-A o-B o-p o-q A-q A-x B-y', { maxDegree }, [...'pqxy']);
    expect([roomy.neighbours('o').sort(), roomy.neighbours('q'), roomy.neighbours('y')]).toEqual([
      ['A', 'B', 'p'],
      ['A'],
      ['B'],
    ]);
  });

  it('change for a small gain if that meets maxDelay', () => {
    const groups = play('o-A-10 o-B-10 A-p-80 B-p-85', { maxDelay: 100 }, ['p']);
    groups.setLink('A', 'p', { delay: 100 });
    expect(groups.neighbours('p')).toEqual(['B']);
  });
});
