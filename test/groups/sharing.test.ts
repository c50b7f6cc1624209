import * as library from 'arborcast';
import { describe, expect, it } from 'vitest';
import { readCases } from '../../bench/data.js';
import { estimated, rooms, walkingPeers } from '../../bench/sharing-scenarios.js';
import { AoiManager, buildTree, GroupManager, TreeFanout } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { modelledCities } from '../../src/sim/index.js';
import { backendOf } from '../support/backend.js';
import { describeData } from '../support/data.js';
import { expectError } from '../support/errors.js';
import { FleetHistory } from '../support/fleet-history.js';
import { links } from '../support/links.js';
import { runs } from '../support/runs.js';

const detachedIn = (groups) =>
  groups
    .groups()
    .flatMap((name) => groups.members(name).filter((id) => !groups.tree(name)?.has(id)));

it('keeps trees, loads and both limits right through random histories', () => {
  const first = Number(process.env.SEED ?? 0);
  for (let seed = first; seed < first + runs(1 / 6).numRuns; seed++) {
    const history = new FleetHistory(seed);
    for (let step = 0; step < 50; step++) {
      history.step();
      history.check();
    }
  }
});

describe('with senders', () => {
  it('stays near a fresh tree as members come and go and links drift', () => {
    const network = modelledCities();
    const [random, ids] = [new Random(2), network.nodes()];
    const options = { senders: 'all', maxDegree: 4, maxStretch: 1.8 };
    const groups = new GroupManager(network, options);
    const ratios = [];
    for (let step = 0; step < 300; step++) {
      const members = groups.members('g');
      if (members.length < 20) groups.join('g', ids[random.below(ids.length)]);
      else groups.leave('g', members[random.below(members.length)]);
      const [a, b] = groups.tree('g').edges[0] ?? [];
      if (a) groups.setLink(a, b, { delay: 1.04 * network.link(a, b).delay, oneWay: true });
      if (step < 40 || step % 13 > 0) continue;
      groups.batch(() => {});
      const fresh = buildTree(network, { ...options, members: groups.members('g'), relays: [] });
      const slack = fresh.violations.length > 0 ? Infinity : 1.05;
      for (const { value, limit } of groups.tree('g').violations)
        expect(value).toBeLessThan(slack * limit);
      ratios.push(groups.tree('g').metrics.cost / fresh.metrics.cost);
    }
    expect(ratios.reduce((a, b) => a + b) / ratios.length).toBeLessThan(1.1);
  });

  it('does not let a member without links keep the others apart', () => {
    const network = links(['a', 'b', 1], ['b', 'c', 1]);
    network.addNode('lone');
    const groups = new GroupManager(network, { senders: 'all' });
    for (const id of ['lone', 'a', 'b', 'c']) groups.join('g', id);
    expect([detachedIn(groups), groups.whyDetached('g', 'lone')]).toEqual([
      ['lone'],
      { cause: 'noRoute' },
    ]);
  });

  it('takes another root when a failure cuts off the present one', () => {
    const network = links(['x', 'q', 1], ['q', 'r', 1], ['a', 'r', 1], ['b', 'r', 1]);
    const groups = new GroupManager(network, {
      senders: 'all',
      pool: ['q', 'r'],
      leaves: ['x', 'a', 'b'],
    });
    for (const id of ['x', 'a', 'b']) groups.join('g', id);
    groups.fail('q');
    expect(detachedIn(groups)).toEqual(['x']);
  });

  it.each([[['s']], [['s', 't']]])(
    'serves what the senders %j have room for, though they join last',
    (senders) => {
      const viewers = ['a', 'b', 'c'];
      const network = links(
        ...[...viewers, 't'].flatMap((id) => [
          ['s', id, 5],
          [id, 'a', 1],
        ]),
      );
      const groups = new GroupManager(network, { senders, capacity: (id) => (id === 's' ? 2 : 0) });
      for (const id of [...viewers, 's']) groups.join('g', id);
      expect([groups.tree('g').senders, groups.load('s').rate]).toEqual([['s'], 2]);
    },
  );

  it('joins leaves through a relay', () => {
    const network = links(['a', 'r', 5], ['b', 'r', 5], ['c', 'r', 5], ['a', 'b', 1]);
    const groups = new GroupManager(network, {
      senders: 'all',
      pool: ['r'],
      leaves: ['a', 'b', 'c'],
    });
    for (const id of ['a', 'b', 'c']) groups.join('g', id);
    expect(groups.tree('g').nextHops('r', 'b').toSorted()).toEqual(['a', 'c']);
    expect([groups.load('r'), groups.load('a').rate]).toEqual([{ rate: 2, connections: 3 }, 1 / 3]);
  });

  it('starts an update at its publisher, and bills only the pool', () => {
    const network = links(['a', 'r', 5], ['r', 'b', 5], ['b', 'c', 1]);
    const groups = new GroupManager(network, { senders: 'all', pool: ['r'] });
    const aoi = new AoiManager(groups, { tileSize: 1, range: 0, peerForwarding: true });
    for (const id of ['a', 'b', 'c']) aoi.move(id, 0.5, 0.5);
    aoi.commit();
    const fanout = new TreeFanout(aoi);
    for (const id of ['a', 'b', 'c', 'door']) fanout.publish(id, '0,0', 10, id);
    const tree = groups.tree('0,0');
    for (const update of JSON.parse(JSON.stringify(fanout.flush(0)))) {
      expect(update.root).toBe(update.publisher === 'door' ? tree.root : update.publisher);
      const hops = [[update.root]];
      for (const [node, from] of hops) {
        expect(fanout.forward(update, node).toSorted()).toEqual(
          tree.nextHops(node, from).toSorted(),
        );
        for (const next of fanout.forward(update, node)) hops.push([next, node]);
      }
      expect(hops.length).toBe(4);
    }
    expect(fanout.billedBytes).toBe(40);
  });
});

describe('two rooms whose cheapest relay has room for one', () => {
  const fleet = (options) => {
    const network = links(
      ...['a', 'b', 'hq'].map((id) => [id, 'cheap', 1]),
      ...['a', 'hq'].map((id) => [id, 'dear', 5]),
    );
    const capacity = (id) => (id === 'cheap' ? 1 : Infinity);
    const groups = new GroupManager(network, {
      root: 'hq',
      pool: ['cheap', 'dear'],
      maxDelay: 20,
      capacity,
      ...options,
    });
    groups.join('first', 'a');
    return groups;
  };

  it('moves the first to make room for the second, and back when that leaves', () => {
    const groups = fleet();
    const { detached, others } = groups.join('second', 'b');
    expect([detached, others.map(({ group }) => group)]).toEqual([[], ['first']]);
    expect(groups.tree('first').parent('a')).toBe('dear');
    groups.leave('second', 'b');
    groups.rebalance();
    expect(groups.tree('first').parent('a')).toBe('cheap');
  });

  it('tells which limit keeps a member out, and attaches it once there is room', () => {
    const groups = fleet();
    groups.join('second', 'b');
    expect(groups.join('third', 'b').detached).toEqual(['b']);
    expect(groups.whyDetached('third', 'b')).toEqual({ cause: 'capacity', node: 'cheap' });
    expect(groups.whyDetached('second', 'b')).toBeUndefined();
    expect(groups.leave('second', 'b').others).toMatchObject([{ group: 'third', detached: [] }]);
  });

  it('brings a room back by itself once the relay has plenty of room', () => {
    const groups = fleet({ capacity: (id) => (id === 'cheap' ? 2 : Infinity) });
    groups.configure('second', { rate: 2 });
    groups.join('second', 'b');
    expect(groups.tree('first').parent('a')).toBe('dear');
    groups.leave('second', 'b');
    expect(groups.tree('first').parent('a')).toBe('cheap');
  });

  it('follows a rate that rises', () => {
    const groups = fleet();
    expect(groups.configure('first', { rate: 2 })).toMatchObject([
      { group: 'first', detached: [] },
    ]);
    expect([groups.load('cheap').rate, groups.load('dear').rate]).toEqual([0, 2]);
  });

  it('drains a relay until it is added again', () => {
    const groups = fleet();
    groups.join('first', 'cheap');
    groups.drain('cheap');
    expect([groups.tree('first').children('cheap'), detachedIn(groups)]).toEqual([[], []]);
    expect(groups.join('second', 'b').detached).toEqual(['b']);
    groups.addNode('cheap');
    expect(detachedIn(groups)).toEqual([]);
  });

  it('names the limit on connections', () => {
    const groups = fleet({ capacity: undefined, maxConnections: (id) => (id === 'cheap' ? 1 : 9) });
    groups.join('second', 'b');
    expect(groups.whyDetached('second', 'b')).toEqual({ cause: 'maxConnections', node: 'cheap' });
  });
});

it('reshapes a tree to take in a member whose one connection leads to a full node', () => {
  const network = links(['hq', 'a', 1], ['a', 'b', 1], ['hq', 'b', 9], ['a', 'c', 1]);
  const groups = new GroupManager(network, {
    root: 'hq',
    maxDegree: 2,
    maxConnections: 3,
    maxDelay: 99,
  });
  for (const id of ['a', 'b', 'c']) groups.join('g', id);
  expect(detachedIn(groups)).toEqual([]);
});

describe('configure', () => {
  const manager = (options?) => new GroupManager(modelledCities(), { pool: ['Paris'], ...options });

  it('lasts while a group is empty, adds up, and is taken back by null', () => {
    const groups = manager({ root: 'London' });
    expect(groups.configure('g', { root: 'Tokyo' })).toEqual([]);
    groups.configure('g', { rate: 3 });
    groups.join('g', 'Seoul');
    groups.leave('g', 'Seoul');
    expect([groups.join('g', 'Seoul').root, groups.load('Tokyo').rate]).toEqual(['Tokyo', 3]);
    expect(groups.configure('g', { root: null })).toMatchObject([{ root: 'London' }]);
    groups.configure('g', null);
    expect([groups.load('London').rate, groups.save().configurations]).toEqual([1, []]);
  });

  it.each([
    [{ rate: 0 }, 'INVALID_OPTION', /rate must be/],
    [{ capacity: 3 }, 'INVALID_OPTION', /no option "capacity"/],
    [{ root: 'Atlantis' }, 'UNKNOWN_NODE', /Atlantis/],
    [{ relays: ['Tokyo'] }, 'INVALID_OPTION', /not in the manager's pool/],
    [{ senders: [] }, 'INVALID_OPTION', /must name somebody/],
  ])('refuses %o', (options, code, message) => {
    expectError(() => manager().configure('g', options), code, message);
  });

  it('is needed before a join where the manager has no root', () => {
    const groups = manager();
    expectError(
      () => groups.join('g', 'Seoul'),
      'INVALID_OPTION',
      /"g" needs a `root`, or `senders`/,
    );
    expect(groups.groups()).toEqual([]);
  });

  it('is saved, but a function must be given again before anybody joins', () => {
    const groups = manager();
    const leaves = (id) => id === 'Seoul';
    groups.configure('g', { root: 'Perth', leaves, maxStretch: Infinity });
    for (const id of ['Seoul', 'Tokyo']) groups.join('g', id);
    const restored = manager({ saved: JSON.parse(JSON.stringify(groups.save())) });
    expect([restored.repairs, restored.tree('g')]).toEqual([[], groups.tree('g')]);
    expect(restored.save()).toEqual(groups.save());
    expectError(() => restored.join('g', 'Delhi'), 'INVALID_STATE', /function for "leaves"/);
    restored.configure('g', { leaves });
    expect(restored.join('g', 'Delhi').detached).toEqual([]);
  });
});

describe('estimate', () => {
  const pair = () => {
    const network = links(
      ['hq', 'a', 100],
      ['hq', 'b', 104],
      ['r', 'a', 10],
      ['r', 'b', 12],
      ['hq', 'r', 500],
    );
    const groups = new GroupManager(network, {
      root: 'hq',
      pool: ['r'],
      estimate: true,
      maxStretch: 2,
    });
    for (const id of ['a', 'b']) groups.join('g', id);
    return { groups, network };
  };

  it('takes the middle of the bounds, follows them, and stores no link', () => {
    const { groups, network } = pair();
    expect(groups.tree('g').delayBetween('a', 'b')).toBe((4 + 22) / 2);
    groups.setLink('r', 'b', { delay: 13 });
    expect([groups.tree('g').delayBetween('a', 'b'), network.linkCount]).toEqual([(4 + 23) / 2, 5]);
  });

  it('gives way to a measurement, and to a pair that is forbidden', () => {
    const { groups } = pair();
    groups.setLink('a', 'b', { delay: 3 });
    expect(groups.tree('g').delayBetween('a', 'b')).toBe(3);
    for (const manager of [groups, pair().groups]) {
      manager.removeLink('a', 'b');
      expect(manager.neighbours('a')).not.toContain('b');
    }
  });
});

it.each([
  ['capacity', 960],
  ['maxConnections', 110],
])('finds homes for a crowd that nearly fills the %s of its relays', (limit, most) => {
  const { network, players, relays } = backendOf({ players: 400, relays: 4, pings: 4 });
  const groups = new GroupManager(network, {
    root: 'origin',
    pool: relays,
    maxStretch: Infinity,
    [limit]: (id) => (players.includes(id) ? Infinity : most),
  });
  const aoi = new AoiManager(groups, { tileSize: 1, columns: 5, rows: 5, torus: true });
  const random = new Random(1);
  for (let tick = 0; tick < 10; tick++) {
    for (const id of tick === 0 ? players : random.sample(players, 20))
      aoi.move(id, 5 * random.float(), 5 * random.float());
    aoi.commit();
    const loads = ['origin', ...relays].map((id) => groups.load(id));
    expect(
      Math.max(...loads.map((load) => (limit === 'capacity' ? load.rate : load.connections))),
    ).toBeLessThanOrEqual(most);
    expect(detachedIn(groups)).toEqual([]);
  }
});

describeData('on measured networks', () => {
  it('serves 200 rooms near the best plan, and nearer after a rebalance', async () => {
    const results = [];
    for (const fleet of readCases('rooms')) results.push(await rooms(fleet));
    const mean = (name) => results.reduce((sum, run) => sum + run[name], 0) / results.length;
    expect(mean('faults')).toBe(0);
    expect(Math.max(...results.map(({ fullest }) => fullest))).toBeLessThanOrEqual(1 + 1e-9);
    expect(mean('gap')).toBeLessThanOrEqual(5);
    expect(mean('moved')).toBeLessThanOrEqual(0.5);
    expect(mean('rebalancedGap')).toBeLessThanOrEqual(1.5);
  });

  it('keeps walking peers attached on six connections each, on trees near those without a limit', async () => {
    const walk = (limit) =>
      walkingPeers(
        library,
        (pool) => ({
          senders: 'all',
          minimize: 'diameter',
          maxConnections: limit && ((id) => (pool.includes(id) ? 64 : limit)),
        }),
        { ticks: 100 },
      );
    const [limited, free] = [await walk(6), await walk(undefined)];
    expect([limited.detached, limited.mostConnections]).toEqual([0, 6]);
    expect(limited.opened).toBeLessThanOrEqual(2.5);
    expect(limited.cost).toBeLessThan(1.1 * free.cost);
    expect(limited.delay).toBeLessThan(1.25 * free.delay);
  });

  it('builds trees on estimates that cost little more than those on all links', async () => {
    const ratios = await estimated(10);
    expect(ratios.estimated).toBeLessThanOrEqual(1.3);
    expect(ratios.estimated).toBeLessThan(ratios.measuredOnly);
  });
});
