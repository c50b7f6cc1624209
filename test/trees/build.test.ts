import { UndirectedGraph } from 'graphology';
import { describe, expect, it } from 'vitest';
import { algorithms, buildTree, checkTree, Network } from '../../src/index.js';
import { waxmanNetwork } from '../../src/sim/index.js';
import { expectError } from '../support/errors.js';

const links = (...rows) =>
  Network.fromLinks(rows.map(([source, target, delay, cost]) => ({ source, target, delay, cost })));
const hub = () => links(['r', 'x', 2], ['x', 'a', 1], ['x', 'b', 3], ['r', 'a', 9], ['r', 'b', 9]);
const group = { root: 'r', members: ['a', 'b'] };

describe('a tree', () => {
  it('answers for its nodes and serialises', () => {
    const tree = buildTree(hub(), group);
    expect(JSON.parse(JSON.stringify(tree))).toEqual({
      root: 'r',
      edges: [
        ['r', 'x'],
        ['x', 'a'],
        ['x', 'b'],
      ],
      metrics: {
        cost: 6,
        totalDelay: 6,
        delay: 5,
        diameter: 5,
        degree: 3,
        relays: 1,
        rent: 0,
        hops: 2,
      },
      violations: [],
      lowerBound: 6,
    });
    expect([tree.parent('r'), tree.parent('a'), tree.delayTo('b')]).toEqual([undefined, 'x', 5]);
    expect(tree.children('x')).toEqual(['a', 'b']);
    expect(tree.toGraph().getEdgeAttributes('x', 'b')).toEqual({ weight: 3, delay: 3, cost: 3 });
    expectError(() => tree.parent('z'), 'UNKNOWN_NODE', /"z" is not in this tree/);
  });

  it('cannot be changed, by its user or by its network', () => {
    const network = hub();
    const tree = buildTree(network, group);
    network.removeNode('x');
    expect(tree.delayTo('a')).toBe(3);
    for (const part of [
      tree,
      tree.edges,
      tree.edges[0],
      tree.metrics,
      tree.violations,
      tree.children('x'),
    ]) {
      expect(Object.isFrozen(part)).toBe(true);
    }
    expect(buildTree(network, group).metrics.cost).toBe(18);
  });

  it('lists the bounds that it misses; a bound is inclusive', () => {
    const tree = buildTree(hub(), {
      ...group,
      algorithm: 'spt',
      maxDelay: 3,
      maxStretch: 2,
      maxDegree: 2,
    });
    expect(tree.violations).toEqual([
      { node: 'x', bound: 'degree', value: 3, limit: 2 },
      { node: 'b', bound: 'delay', value: 5, limit: 3 },
    ]);
  });

  it('refuses graphology the ids that it cannot hold', () => {
    const tree = buildTree(links(['r', '__proto__', 1]), { root: 'r', members: ['__proto__'] });
    expectError(() => tree.toGraph(), 'INVALID_ID', /"__proto__"/);
  });
});

describe('buildTree', () => {
  it('reads a graphology graph anew on each call', () => {
    const graph = new UndirectedGraph();
    graph.mergeEdge(1, 2, { weight: 4 });
    expect(buildTree(graph, { root: 1, members: [2] }).edges).toEqual([['1', '2']]);
    graph.setEdgeAttribute(1, 2, 'weight', 6);
    expect(buildTree(graph, { root: 1, members: [2] }).metrics.cost).toBe(6);
  });

  it('takes leaves as a function, and lets a root that is among them send', () => {
    const tree = buildTree(hub(), { ...group, leaves: () => true });
    expect(tree.children('r')).toEqual(['a', 'b']);
  });

  it('permits the server to sspt alone', () => {
    const options = { ...group, relays: [], server: 'x' };
    expect(buildTree(hub(), { ...options, algorithm: 'sspt' }).children('x')).toEqual(['a', 'b']);
    expect(buildTree(hub(), { ...options, algorithm: 'sph' }).has('x')).toBe(false);
  });

  it('keeps the star of sspt even where a detour is faster', () => {
    const network = links(['r', 'a', 1], ['r', 'b', 9], ['a', 'b', 1], ['b', 'c', 1]);
    const tree = buildTree(network, { root: 'r', members: ['a', 'b', 'c'], algorithm: 'sspt' });
    expect(tree.delayTo('c')).toBe(10);
  });

  it.each(['dcsp', 'dcsph'])('%s pays for speed only as far as the bound needs', (algorithm) => {
    const network = links(['r', 'a', 1, 9], ['r', 'x', 2, 1], ['x', 'a', 2, 1]);
    const cost = (maxDelay) =>
      buildTree(network, { root: 'r', members: ['a'], algorithm, maxDelay }).metrics.cost;
    expect([cost(4), cost(3)]).toEqual([2, 9]);
  });

  it.each(algorithms)('%s takes no relay for a rounding error', (algorithm) => {
    expect(0.1 + 0.7).toBeLessThan(0.8);
    for (const padding of [0, 20]) {
      const network = links(['r', 'x', 0.1], ['x', 'a', 0.7], ['r', 'a', 0.8]);
      for (let i = 0; i < padding; i++) network.addNode(i);
      for (const relays of [undefined, network.nodes()]) {
        expect(buildTree(network, { root: 'r', members: ['a'], algorithm, relays }).edges).toEqual([
          ['r', 'a'],
        ]);
      }
    }
  });

  it.each(algorithms)('%s walks a chain of 20,000 nodes', (algorithm) => {
    const chain = Network.fromLinks(
      Array.from({ length: 19_999 }, (_, i) => ({ source: i, target: i + 1, delay: 1 })),
    );
    expect(buildTree(chain, { root: 0, members: [9000, 19_999], algorithm }).metrics.delay).toBe(
      19_999,
    );
  });

  it.each([
    [{ root: 'R' }, 'UNKNOWN_NODE', /root "R" is not in the network. Did you mean "r"/],
    [{ members: ['z'] }, 'UNKNOWN_NODE', /member "z"/],
    [{ relays: ['z'] }, 'UNKNOWN_NODE', /relay "z"/],
    [{ leaves: ['z'] }, 'UNKNOWN_NODE', /leaf "z"/],
    [{ server: 'z' }, 'UNKNOWN_NODE', /server "z"/],
    [{ members: [null] }, 'INVALID_ID', /not null/],
    [{ members: 'ab' }, 'INVALID_OPTION', /members must be an array/],
    [{ root: undefined }, 'INVALID_OPTION', /needs a `root`, or `senders`/],
    [{ maxDealy: 1 }, 'INVALID_OPTION', /no option "maxDealy".*maxDelay/],
    [{ algorithm: 'constructor' }, 'INVALID_OPTION', /algorithm must be one of .*sph/],
    [{ maxDelay: Number.NaN }, 'INVALID_OPTION', /maxDelay .* not NaN/],
    [{ maxStretch: 0.5 }, 'INVALID_OPTION', /maxStretch/],
    [{ maxDegree: 1.5 }, 'INVALID_OPTION', /maxDegree/],
    [{ maxDegree: () => undefined }, 'INVALID_OPTION', /maxDegree\("\w"\) .* not undefined/],
    [
      { algorithm: 'sspt', server: 'x', leaves: ['x'] },
      'INVALID_OPTION',
      /server "x" is one of the leaves/,
    ],
    [
      { algorithm: 'mddbst', maxDegree: 1 },
      'DEGREE_INFEASIBLE',
      /Raise `maxDegree`.*least limit that would do is 2/,
    ],
  ])('refuses %o', (options, code, message) => {
    expectError(() => buildTree(hub(), { ...group, ...options }), code, message);
  });

  it('refuses what is no network', () => {
    expectError(() => buildTree([], group), 'INVALID_NETWORK', /not an array/);
  });

  it.each(['adh', 'mddbst'])('%s refuses a network too large for it', (algorithm) => {
    const network = waxmanNetwork({ routers: 40_000 });
    expectError(
      () => buildTree(network, { root: 0, members: network.nodes(), algorithm }),
      'TOO_LARGE',
      /limited to/,
    );
  });
});

describe('checkTree', () => {
  it('takes the iterators that a build has read', () => {
    const options = { ...group, members: group.members.values() };
    const tree = buildTree(hub(), options);
    expect(tree.edges).toEqual(buildTree(hub(), group).edges);
    expect(buildTree(hub(), options).edges).toEqual(tree.edges);
    expect(checkTree(hub(), options, tree)).toEqual([]);
  });

  it('takes what buildTree takes, and refuses what is no tree', () => {
    const graph = links([1, 2, 5]).toGraph();
    expect(checkTree(graph, { root: 1, members: [2] }, { root: 1, edges: [[1, 2]] })).toEqual([]);
    expectError(() => checkTree(graph, { root: 1, members: [2] }, null), 'INVALID_OPTION', /edges/);
  });

  it.each([
    ['a missing member', 'rx xa', {}, /"b" is not reached/],
    ['a cycle', 'rx xa xb ra', {}, /"a" is reached twice/],
    ['a detached part', 'ra xb', {}, /"x" sends before/],
    ['an invented link', 'ra ab', {}, /no link from "a" to "b"/],
    ['an invented node', 'ra rz zb', {}, /no link from "r" to "z"/],
    ['a dangling relay', 'ra rb ax', {}, /"x" serves no member/],
    ['a forbidden relay', 'rx xa xb', { relays: [] }, /"x" is not a permitted/],
    ['a forwarding leaf', 'rx xa xb', { leaves: ['x'] }, /leaf "x" forwards/],
    ['another root', 'ra rb', { root: 'a' }, /root is "r"/],
  ])('rejects %s', (_, edges, options, fault) => {
    const tree = { root: 'r', edges: edges.split(' ').map((edge) => [...edge]) };
    expect(checkTree(hub(), { ...group, ...options }, tree).join()).toMatch(fault);
  });
});
