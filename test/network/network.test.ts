import fc from 'fast-check';
import { MultiGraph } from 'graphology';
import { describe, expect, it } from 'vitest';
import { buildTree, Network } from '../../src/index.js';
import { errorOf, expectError } from '../support/errors.js';

const link = (source, target, delay, cost) => ({ source, target, delay, cost });

describe('making a network', () => {
  const oneWay = (...values) => ({ ...link(...values), oneWay: true });

  it('keeps opposite directions or takes their mean, lets one stand for both, and keeps a zero', () => {
    const matrix = [
      ['a', 'b', 3],
      [
        [null, 10, 0],
        [20, 5, null],
        [null, null, 0],
      ],
    ];
    expect(Network.fromMatrix(...matrix).links()).toEqual([
      oneWay('a', 'b', 10, 10),
      link('a', '3', 0, 0),
      oneWay('b', 'a', 20, 20),
    ]);
    expect(Network.fromMatrix(...matrix, { symmetric: true }).links()).toEqual([
      link('a', 'b', 15, 15),
      link('a', '3', 0, 0),
    ]);
  });

  it('keeps the fastest of parallel links, then the cheapest, before any mean', () => {
    const links = [
      link('a', 'b', 9, 1),
      link('a', 'b', 4, 7),
      link('a', 'b', 4, 6),
      link('b', 'a', 8),
      link('c', 'c', 1),
    ];
    expect(Network.fromLinks(links).links()).toEqual([
      oneWay('a', 'b', 4, 6),
      oneWay('b', 'a', 8, 8),
    ]);
    const network = Network.fromLinks(links, { symmetric: true });
    expect([network.links(), network.nodes()]).toEqual([[link('a', 'b', 6, 7)], ['a', 'b', 'c']]);
  });

  it('sets both directions of a link, unless told otherwise', () => {
    const network = Network.fromLinks([link('a', 'b', 1), link('b', 'a', 2), link('b', 'c', 1)]);
    network.setLink('a', 'b', { delay: 5 });
    network.setLink('b', 'c', { delay: 7, oneWay: true });
    network.setLink('a', 'c', { delay: 9, oneWay: true });
    const delays = ['ab', 'ba', 'bc', 'cb', 'ac', 'ca'].map((pair) => network.link(...pair).delay);
    expect([delays, network.linkCount]).toEqual([[5, 5, 7, 1, 9, 9], 3]);
  });

  it('keeps a cost that was given, in each direction, while one that was not follows the delay', () => {
    const network = Network.fromLinks([
      { source: 'a', target: 'b', delay: 10, cost: 3 },
      { source: 'b', target: 'a', delay: 10, cost: 10 },
      { source: 'b', target: 'c', delay: 10 },
    ]);
    for (const pair of ['ab', 'bc']) network.setLink(...pair, { delay: 20 });
    expect(['ab', 'ba', 'bc'].map((pair) => network.link(...pair).cost)).toEqual([3, 10, 20]);
  });

  it('gives a copy of a network without prices none either', () => {
    const plain = Network.fromMatrix(
      [...'abc'],
      [
        [0, 1, 2],
        [1, 0, 3],
        [2, 3, 0],
      ],
    );
    for (const copy of [Network.fromLinks(plain.links()), Network.fromGraph(plain.toGraph())]) {
      copy.setLink('a', 'b', { delay: 9 });
      expect(copy.link('a', 'b').cost).toBe(9);
    }
  });

  it('reads mixed graphology graphs, and writes them back', () => {
    const graph = new MultiGraph();
    graph.mergeUndirectedEdge('a', 'b', { rtt: 5, price: 1 });
    graph.mergeUndirectedEdge('b', 'a', { rtt: 3, price: 2 });
    graph.mergeDirectedEdge('b', 'c', { rtt: 2, price: 2 });
    graph.mergeDirectedEdge('c', 'b', { rtt: 4, price: 6 });
    const network = Network.fromGraph(graph, { delay: 'rtt', cost: 'price' });
    expect(network.links()).toEqual([
      link('a', 'b', 3, 2),
      oneWay('b', 'c', 2, 2),
      oneWay('c', 'b', 4, 6),
    ]);
    expect(Network.fromGraph(network.toGraph()).links()).toEqual(network.links());
    expectError(
      () => Network.fromGraph(graph),
      'INVALID_WEIGHT',
      /"a" to "b" \(read from "weight"\) has no delay/,
    );
  });

  it.each([Number.NaN, -1, Infinity, '5', undefined, null])(
    'refuses the delay %o, naming the link',
    (delay) => {
      expectError(
        () => Network.fromLinks([link('a', 'b', delay)]),
        'INVALID_WEIGHT',
        /"a" to "b" \(index 0\)/,
      );
      const network = Network.fromLinks([link('a', 'b', 1)]);
      expectError(() => network.setLink('a', 'b', { delay }), 'INVALID_WEIGHT', /"a" to "b"/);
      expect(network.link('a', 'b')).toEqual({ delay: 1, cost: 1 });
    },
  );

  it.each([
    [() => Network.fromLinks([link('a', 'b', 1, -1)]), 'INVALID_WEIGHT', /the cost -1/],
    [() => Network.fromLinks([{ from: 'a' }]), 'INVALID_NETWORK', /index 0 needs a source/],
    [
      () => Network.fromMatrix(['a', 'b'], [[0, 1], [1]]),
      'INVALID_NETWORK',
      /row of "b" has 1 cells/,
    ],
    [() => Network.fromMatrix(['a', 'b'], [[0, 1]]), 'INVALID_NETWORK', /1 rows for 2 ids/],
    [
      () =>
        Network.fromMatrix(
          [1, '1'],
          [
            [0, 1],
            [1, 0],
          ],
        ),
      'INVALID_NETWORK',
      /"1" names two rows/,
    ],
    [
      () => Network.fromLinks([link('constructor', 'b', 1)]).toGraph(),
      'INVALID_ID',
      /"constructor"/,
    ],
    [
      () => Network.fromLinks([link('a', 'b', 1)]).setLink('a', 'b', { delay: 1, cots: 2 }),
      'INVALID_OPTION',
      /"cots"/,
    ],
    [() => new Network().setLink('a', 'b', { delay: 1 }), 'UNKNOWN_NODE', /"a"/],
  ])('refuses bad input %#', expectError);
});

it('changes like a plain map of pairs, and builds like a fresh network', () => {
  const id = fc.integer({ min: 0, max: 11 }).map(String);
  const kind = fc.constantFrom('set', 'set', 'set', 'set', 'unlink', 'remove', 'build');
  const step = fc.tuple(kind, id, id, fc.nat(5), fc.nat(5));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
      const network = new Network();
      const nodes = new Set();
      const pairs = new Map();
      for (const [action, a, b, delay, cost] of steps) {
        const key = [a, b].sort().join();
        if (action === 'remove') {
          expect(network.removeNode(a)).toBe(nodes.delete(a));
          for (const pair of pairs.keys()) if (pair.split(',').includes(a)) pairs.delete(pair);
          continue;
        }
        for (const end of [a, b]) network.addNode(end);
        nodes.add(a).add(b);
        if (action === 'unlink') expect(network.removeLink(a, b)).toBe(pairs.delete(key));
        else if (action === 'set') {
          network.setLink(a, b, { delay, cost });
          if (a !== b) pairs.set(key, { delay, cost });
        } else {
          const fresh = new Network();
          for (const node of nodes) fresh.addNode(node);
          for (const [pair, weights] of pairs) fresh.setLink(...pair.split(','), weights);
          const options = {
            root: a,
            members: [b],
            algorithm: 'sph',
            relays: cost % 2 ? nodes : undefined,
          };
          const outcome = (on) =>
            errorOf(() => buildTree(on, options))?.message ?? buildTree(on, options).edges;
          expect(outcome(network)).toEqual(outcome(fresh));
          expect(network.neighbours(a)).toEqual(fresh.neighbours(a));
        }
      }
      expect(network.nodes()).toEqual([...nodes]);
      expect(network.linkCount).toBe(pairs.size);
      const found = [...nodes].flatMap((a) => [...nodes].map((b) => network.link(a, b)));
      expect(found).toEqual(
        [...nodes].flatMap((a) => [...nodes].map((b) => pairs.get([a, b].sort().join()))),
      );
    }),
  );
});
