import { expect, it } from 'vitest';
import { AoiManager, buildTree, GroupManager } from '../../src/index.js';
import { modelledCities } from '../../src/sim/index.js';
import { expectError } from '../support/errors.js';
import { links } from '../support/links.js';

function chain() {
  const network = links(['r', 'a', 10], ['a', 'b', 10], ['b', 'c', 10]);
  return { network, groups: new GroupManager(network, { root: 'r' }) };
}

it('plans once, and tells only what is different in the end', () => {
  const { groups } = chain();
  groups.join('g', 'a');
  const inside = [];
  const changes = groups.batch(() => {
    inside.push(groups.join('g', 'c'), groups.join('g', 'b'), groups.leave('g', 'c'));
    groups.join('h', 'a');
    groups.leave('h', 'a');
    inside.push(...groups.removeLink('r', 'a'), ...groups.setLink('r', 'a', { delay: 10 }));
  });
  expect(inside.map(({ added, removed }) => [...added, ...removed])).toEqual([[], [], []]);
  expect(changes).toMatchObject([{ group: 'g', version: 2, added: [['a', 'b']], removed: [] }]);
});

it('changes nothing if it throws, and keeps the rest if an inner one does', () => {
  const { network, groups } = chain();
  const aoi = new AoiManager(groups, { tileSize: 1 });
  groups.join('g', 'a');
  const failing = () => {
    groups.fail('a');
    groups.addNode('x', { pool: true });
    groups.setLink('x', 'r', { delay: 1 });
    aoi.move('b', 0, 0);
    aoi.commit();
    throw new RangeError('mine');
  };
  const before = [network.nodes(), network.links(), groups.save()];
  expect(() => groups.batch(failing)).toThrow('mine');
  expect([network.nodes(), network.links(), groups.save()]).toEqual(before);
  const changes = groups.batch(() => {
    groups.join('g', 'b');
    expect(() => groups.batch(failing)).toThrow('mine');
  });
  expect(changes).toMatchObject([{ added: [['a', 'b']], removed: [] }]);
});

it('refuses an async function, a save inside it, and a call from an option', () => {
  const { groups } = chain();
  expectError(() => groups.batch(async () => groups.join('g', 'a')), 'INVALID_OPTION', /not async/);
  expectError(() => groups.batch(() => groups.save()), 'INVALID_STATE', /inside a batch/);
  const meddling = new GroupManager(chain().network, { root: () => meddling.join('h', 'b').group });
  expectError(() => meddling.join('g', 'a'), 'INVALID_STATE', /cannot change that manager/);
  expect([groups.groups(), meddling.groups()]).toEqual([[], []]);
});

it('gives a group that arrives whole the tree that buildTree gives', () => {
  const network = modelledCities();
  const [root, ...rest] = network.nodes();
  const [members, pool] = [rest.slice(0, 30), rest.slice(30, 40)];
  const options = { root, maxDegree: 3, maxStretch: 1.3 };
  const groups = new GroupManager(network, { ...options, pool });
  groups.batch(() => members.map((id) => groups.join('g', id)));
  expect(groups.tree('g').edges).toEqual(
    buildTree(network, { ...options, members, relays: pool }).edges,
  );
});

it('closes only the connections that no tree needs, when the root leaves and edges turn round', () => {
  const network = links(['a', 'b', 1], ['b', 'c', 1], ['c', 'd', 1]);
  const groups = new GroupManager(network, { root: (_, members) => members[0] });
  for (const id of 'adcb') groups.join('g', id);
  const { root, removed, opened, closed } = groups.leave('g', 'a');
  expect([root, removed.length, opened, closed]).toEqual(['d', 3, [], [['a', 'b']]]);
});

it('keeps a connection open that passes from one group to another', () => {
  const { groups } = chain();
  groups.join('g', 'a');
  const changes = groups.batch(() => [groups.leave('g', 'a'), groups.join('h', 'a')]);
  expect(changes.map(({ opened, closed }) => [...opened, ...closed])).toEqual([[], []]);
});

it('shows the trees as they were before it, with their weights', () => {
  const { groups } = chain();
  for (const id of 'abc') groups.join('g', id);
  groups.batch(() => {
    groups.setLink('r', 'a', { delay: 500 });
    groups.fail('c');
    expect(groups.tree('g')).toMatchObject({ metrics: { delay: 30, cost: 30 }, violations: [] });
  });
});
