import fc from 'fast-check';
import { DirectedGraph } from 'graphology';
import { expect, it } from 'vitest';
import { buildTree, checkTree, GroupManager, Network, Reducer } from '../../src/index.js';
import { errorOf, expectError } from '../support/errors.js';
import { fastestDelays } from '../support/oracles.js';
import { realise, scenarios } from '../support/scenarios.js';

const RING = [
  { source: 'a', target: 'b', delay: 10 },
  { source: 'b', target: 'c', delay: 10 },
  { source: 'c', target: 'a', delay: 1 },
];
const ring = () => Network.fromLinks(RING, { directed: true });

it('loads links that exist in one direction only from each source, if told to', () => {
  const graph = new DirectedGraph();
  for (const { source, target, delay } of RING) graph.mergeEdge(source, target, { weight: delay });
  const rows = [
    [0, 10, null],
    [null, 0, 10],
    [1, null, 0],
  ];
  for (const [directed, cost] of [
    [true, 20],
    [undefined, 1],
  ]) {
    const networks = [
      Network.fromLinks(RING, { directed }),
      Network.fromMatrix(['a', 'b', 'c'], rows, { directed }),
      Network.fromGraph(graph, { directed }),
    ];
    for (const network of networks)
      expect(buildTree(network, { root: 'a', members: ['c'] }).metrics.cost).toBe(cost);
  }
});

it('keeps them through a copy', () => {
  const links = ring().links();
  expect(links).toEqual(
    RING.map((link) => ({ ...link, cost: link.delay, oneWay: true, directed: true })),
  );
  expect(Network.fromLinks(links).links()).toEqual(links);
  expect(Network.fromGraph(ring().toGraph()).links()).toEqual(links);
  const reduced = new Reducer('cm').reduce(ring(), { root: 'a', members: ['b', 'c'] });
  expect(reduced.link('a', 'c')).toBeUndefined();
});

it('sets and removes one direction', () => {
  const network = ring();
  const cost = () => buildTree(network, { root: 'a', members: ['c'] }).metrics.cost;
  network.setLink('a', 'c', { delay: 5, directed: true });
  expect([cost(), network.link('c', 'a').delay]).toEqual([5, 1]);
  expect([true, false]).toEqual([1, 2].map(() => network.removeLink('a', 'c', { oneWay: true })));
  expect([cost(), network.link('a', 'c'), network.linkCount]).toEqual([20, undefined, 3]);
  network.removeLink('c', 'a', { oneWay: true });
  expect(network.neighbours('a')).toEqual(['b']);
});

it('says why a tree cannot use them', () => {
  const group = { root: 'a', members: ['c'] };
  expectError(
    () => buildTree(ring(), { ...group, algorithm: 'mst' }),
    'UNREACHABLE',
    /mst uses only links that exist in both/,
  );
  expectError(
    () => buildTree(ring(), { ...group, senders: 'all' }),
    'UNREACHABLE',
    /with senders uses only/,
  );
  expectError(
    () => buildTree(ring(), { ...group, symmetric: true }),
    'INVALID_OPTION',
    /exist in only one/,
  );
  expectError(
    () => Network.fromLinks(RING, { directed: true, symmetric: true }),
    'INVALID_OPTION',
    /exist in only one/,
  );
  expect(checkTree(ring(), group, { root: 'a', edges: [['a', 'c']] })).toEqual([
    'There is no link from "a" to "c".',
  ]);
  expect(buildTree(ring(), group).delayBetween('c', 'a')).toBe(Infinity);
});

it.each(['mst', 'dnh', 'adh', 'mddbst'])(
  '%s builds on the links that exist both ways',
  (algorithm) => {
    fc.assert(
      fc.property(scenarios(), (scenario) => {
        const { network, options } = realise(scenario);
        const twoWay = realise(scenario).network;
        for (const { source, target, directed } of network.links())
          if (directed) twoWay.removeLink(source, target);
        const reached = fastestDelays(twoWay, options);
        const build = () => buildTree(network, { ...options, algorithm });
        if (options.members.some((id) => !reached.has(id)))
          expect(errorOf(build).code).toBe('UNREACHABLE');
        else expect(checkTree(twoWay, options, build())).toEqual([]);
      }),
    );
  },
);

it('sspt reaches its server and its members by the directions that exist', () => {
  fc.assert(
    fc.property(scenarios(), fc.nat(), (scenario, n) => {
      const { network, options } = realise({ ...scenario, relays: undefined, leaves: undefined });
      const request = {
        ...options,
        algorithm: 'sspt',
        server: scenario.ids[n % scenario.ids.length],
      };
      const fromServer = fastestDelays(network, { root: request.server, members: [] });
      const isServed = (id) => id === options.root || fromServer.has(id);
      fc.pre(
        fastestDelays(network, options).has(request.server) && options.members.every(isServed),
      );
      expect(checkTree(network, request, buildTree(network, request))).toEqual([]);
    }),
  );
});

it('a group follows the loss of one direction, and with senders needs both', () => {
  const network = ring();
  network.setLink('a', 'c', { delay: 2 });
  const groups = new GroupManager(network, { root: 'a', pool: ['b'] });
  groups.configure('talk', { senders: 'all' });
  for (const group of ['news', 'talk']) groups.join(group, 'c');
  groups.removeLink('c', 'a', { oneWay: true });
  expect([groups.tree('news').edges, groups.tree('talk').edges]).toEqual([[['a', 'c']], []]);
  groups.removeLink('a', 'c', { oneWay: true });
  expect(groups.tree('news').edges).toEqual([
    ['a', 'b'],
    ['b', 'c'],
  ]);
});
