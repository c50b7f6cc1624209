import { describe, expect, it } from 'vitest';
import { AoiManager, buildTree, GroupManager } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { backendOf } from '../support/backend.js';
import { links } from '../support/links.js';

const names = (prefix, count) => Array.from({ length: count }, (_, i) => prefix + i);

function tiles(network, options, grid = { range: 0 }) {
  const groups = new GroupManager(network, { root: 'o', ...options });
  const aoi = new AoiManager(groups, { tileSize: 1, ...grid });
  const enter = (id, x = 0) => {
    aoi.move(id, x, 0);
    return aoi.commit();
  };
  return { groups, aoi, enter, homeOf: (id) => groups.neighbours(id).join() };
}

describe.each(['at once', 'one by one'])('players who arrive %s', (how) => {
  it.each([200, 900])('all %d find a home, though the origin is the fastest for each', (count) => {
    const [pool, players] = [names('relay', 8), names('player', count)];
    const network = links(
      ...pool.map((relay) => ['o', relay, 20]),
      ...players.flatMap((id) => [['o', id, 10], ...pool.map((relay) => [relay, id, 30])]),
    );
    const { groups, aoi } = tiles(network, { pool, maxDegree: count / 5 });
    for (const [i, id] of players.entries()) {
      aoi.move(id, i % 3, 0);
      if (how === 'one by one') aoi.commit();
    }
    aoi.commit();
    expect(players.filter((id) => groups.neighbours(id).length !== 1)).toEqual([]);
    expect(
      Math.max(...['o', ...pool].map((id) => groups.neighbours(id).length)),
    ).toBeLessThanOrEqual(count / 5);
  });
});

it('moves a player who has a choice, for one who would be late', () => {
  const network = links(
    ['o', 'A', 10],
    ['o', 'B', 10],
    ['A', 'ann', 10],
    ['B', 'ann', 20],
    ['A', 'bob', 10],
    ['B', 'bob', 300],
  );
  const { groups, aoi, enter } = tiles(network, { pool: ['A', 'B'], maxDegree: 2, maxDelay: 100 });
  for (const id of ['ann', 'bob']) enter(id);
  const tree = groups.tree('0,0');
  expect([tree.delayTo('ann'), tree.delayTo('bob'), tree.violations]).toEqual([30, 20, []]);
  aoi.remove('ann');
  aoi.commit();
  expect(groups.tree('0,0').delayTo('bob')).toBe(20);
});

it.each(['first', 'last'])(
  'fills a relay that comes back, whose link to the root comes %s',
  (when) => {
    const players = names('player', 96);
    const linksOf = (relay) => [['o', relay, 10], ...players.map((id) => [relay, id, 20])];
    const { groups, aoi, homeOf } = tiles(links(...linksOf('A'), ...linksOf('B')), {
      pool: ['A', 'B'],
      maxDegree: 51,
    });
    for (const id of players) aoi.move(id, 0, 0);
    aoi.commit();
    expect(groups.fail('B')[0].detached).toHaveLength(46);
    groups.addNode('B');
    for (const [a, b, delay] of when === 'first' ? linksOf('B') : linksOf('B').reverse())
      groups.setLink(a, b, { delay });
    expect(players.filter((id) => homeOf(id) === '')).toEqual([]);
  },
);

it.each([
  [undefined, 'B'],
  [2, 'A'],
  [1, 'o'],
])('under a limit of %s hops, gives the home %s', (maxHops, home) => {
  const network = links(
    ['o', 'A', 10],
    ['A', 'B', 10],
    ['B', 'p', 10],
    ['A', 'p', 50],
    ['o', 'p', 100],
  );
  const { groups, enter, homeOf } = tiles(network, { pool: ['A', 'B'], maxHops, maxDelay: 200 });
  enter('p');
  expect([homeOf('p'), groups.tree('0,0').violations]).toEqual([home, []]);
});

it.each([
  [{}, 'near'],
  [{ rent: 500 }, 'o'],
  [{ minimize: 'delay' }, 'o'],
  [{ algorithm: 'spt' }, 'o'],
])('chooses homes by what the trees aim at: with %o, %s', (options, home) => {
  const players = names('p', 4);
  const network = links(
    ['o', 'near', 100],
    ...players.flatMap((id) => [
      ['o', id, 100],
      ['near', id, 10],
    ]),
  );
  const { enter, homeOf } = tiles(network, { pool: ['near'], ...options });
  for (const id of players) enter(id);
  expect(players.map(homeOf)).toEqual(players.map(() => home));
});

it('gives a faster home to a player who walks into a tile with a tighter stretch limit', () => {
  const network = links(
    ['o', 'cheap', 40, 1],
    ['cheap', 'ann', 40, 1],
    ['o', 'ann', 20, 50],
    ['o', 'far', 200, 1],
  );
  const { groups, enter, homeOf } = tiles(network, { pool: ['cheap'], maxStretch: 1.2 });
  for (const id of ['far', 'ann']) enter(id);
  expect(homeOf('ann')).toBe('cheap');
  enter('ann', 5);
  expect([homeOf('ann'), groups.tree('5,0').violations]).toEqual(['o', []]);
});

it('gives a crowd whole trees at once, and improves them over the next commits until they rest', () => {
  const { network, players, relays } = backendOf({ players: 1200, relays: 16, pings: 6 });
  const { groups, aoi } = tiles(network, { root: 'origin', pool: relays }, { range: 1 });
  const random = new Random(1);
  for (const id of players) aoi.move(id, 14 * random.float(), 14 * random.float());
  const trees = () => groups.groups().map((name) => groups.tree(name));
  const cost = () => trees().reduce((sum, { metrics }) => sum + metrics.cost, 0);
  expect(aoi.commit().flatMap(({ detached }) => detached)).toEqual([]);
  expect(trees().flatMap(({ violations }) => violations)).toEqual([]);
  const first = cost();
  for (let i = 0; i < 100; i++) aoi.commit();
  expect(aoi.commit()).toEqual([]);
  expect(cost()).toBeLessThan(first);

  const sample = groups.groups().filter((_, i) => i % 16 === 0);
  const sum = (costOf) => sample.reduce((total, name) => total + costOf(name).metrics.cost, 0);
  const fresh = (name) => {
    const members = groups.members(name);
    return buildTree(network, {
      root: 'origin',
      members,
      leaves: members,
      relays,
      maxStretch: 1.3,
    });
  };
  // A fresh tree is free to give each player another parent in each tile.
  expect(sum((name) => groups.tree(name)) / sum(fresh)).toBeLessThan(1.15);
});

it('moves a player whose tile no longer needs a fast home, for one whose tile does', () => {
  const delays = { a: [40, 60], b: [90, 90], c: [50, 30], d: [70, 10] };
  const network = links(
    ['o', 'r', 70],
    ...Object.entries(delays).flatMap(([id, [o, r]]) => [
      ['o', id, o],
      ['r', id, r],
    ]),
  );
  const { groups, enter } = tiles(network, { pool: ['r'], maxDegree: 3 });
  for (const [id, x] of [
    ['a', 0],
    ['b', 0],
    ['c', 1.5],
    ['d', 0],
    ['b', 1.5],
  ])
    enter(id, x);
  expect(groups.groups().flatMap((name) => groups.tree(name).violations)).toEqual([]);
});

it("tells of the other tiles that a player's leave has changed", () => {
  const { groups, enter } = tiles(links(['o', 'ann', 1], ['o', 'bob', 1]), { maxDegree: 1 });
  enter('ann');
  expect(enter('bob', 5)[0].detached).toEqual(['bob']);
  expect(groups.leave('0,0', 'ann').others).toMatchObject([
    { group: '5,0', opened: [['o', 'bob']] },
  ]);
});

it('lets a player be the root of its tiles', () => {
  const network = links(['host', 'relay', 1], ['ann', 'relay', 1]);
  const { groups, enter } = tiles(network, { root: () => 'host', pool: ['relay'] });
  expect(enter('host')).toMatchObject([{ root: 'host', added: [], detached: [] }]);
  expect(enter('ann')[0].added).toEqual([
    ['host', 'relay'],
    ['relay', 'ann'],
  ]);
  const restored = new GroupManager(network, {
    root: () => 'host',
    pool: ['relay'],
    saved: groups.save(),
  });
  expect(restored.tree('0,0')).toEqual(groups.tree('0,0'));
});
