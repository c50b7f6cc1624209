import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { algorithms, buildTree, checkTree, GroupManager, measureTree } from '../../src/index.js';
import { simulateAoi } from '../../src/sim/index.js';
import { errorOf, expectError } from '../support/errors.js';
import { links } from '../support/links.js';
import { nearlyEqual, valueFor } from '../support/oracles.js';
import { fleetOptions, realiseFleet, scenarios } from '../support/scenarios.js';

const network = () =>
  links(['r', 'a', 10], ['r', 'b', 20], ['a', 'b', 5], ['r', 'x', 1], ['x', 'a', 2], ['b', 'y', 1]);
const GROUP = { root: 'r', members: ['a', 'b'] };
const star = ({ root, members }) => members.map((member) => [root, member]);

/** Dijkstra's algorithm, with nothing but the request to go by. It reaches the relays too. */
function* fastest({ root, link, neighbours, hopDelay }) {
  const offers = [{ to: root, delay: 0 }];
  for (const reached = new Set(); offers.length > 0; ) {
    const { from, to, delay } = offers.sort((a, b) => b.delay - a.delay).pop();
    if (reached.has(to)) continue;
    reached.add(to);
    if (from !== undefined) yield [from, to];
    for (const next of neighbours(to))
      offers.push({ from: to, to: next, delay: delay + hopDelay(to) + link(to, next).delay });
  }
}

describe('an algorithm of your own', () => {
  it('is told enough to do what spt does', () => {
    fc.assert(
      fc.property(scenarios(), fleetOptions(), (scenario, drawn) => {
        const { network, options } = realiseFleet(scenario, drawn);
        const build = (algorithm) => buildTree(network, { ...options, algorithm });
        const error = errorOf(() => build('spt'));
        if (error) return void expect(errorOf(() => build(fastest))).toEqual(error);
        const [own, theirs] = [build(fastest), build('spt')];
        expect(
          options.members.filter((id) => !nearlyEqual(own.delayTo(id), theirs.delayTo(id))),
        ).toEqual([]);
        build((request) => {
          for (const id of request.members)
            expect(request.maxDelay(id)).toBe(valueFor(options.maxDelay, id, Infinity));
          for (const id of request.relays)
            expect(request.rent(id)).toBe(valueFor(options.rent, id, 0));
          return own.edges.toReversed();
        });
      }),
    );
  });

  it.each([
    [[['r', 'a']], /The member "b" is not reached/],
    [
      [
        ['r', 'a'],
        ['r', 'b'],
        ['a', 'b'],
      ],
      /edge from "a" to "b"\. "b" is reached twice/,
    ],
    [
      [
        ['a', 'b'],
        ['b', 'a'],
      ],
      /edge from "a" to "b"\. No edges lead from the root to "a"/,
    ],
    [
      [
        ['r', 'a'],
        ['r', 'x'],
        ['x', 'b'],
      ],
      /edge from "x" to "b"\. There is no link/,
    ],
    [
      [
        ['r', 'a'],
        ['r', 'b'],
        ['b', 'y'],
      ],
      /edge from "b" to "y"\. "y" is neither a member nor/,
    ],
    [
      [
        ['r', 'b'],
        ['b', 'a'],
      ],
      /edge from "b" to "a"\. The leaf "b" forwards/,
    ],
    [[['r', 'a'], ['b']], /index 1 must be two ids.*\["b"\]/],
    [undefined, /must be a list .* not undefined/],
    [Promise.resolve([]), /not a promise/],
  ])('may not return %j', (edges, message) => {
    const options = { ...GROUP, relays: ['x'], leaves: ['b'] };
    expectError(
      () => buildTree(network(), { ...options, algorithm: () => edges }),
      'INVALID_TREE',
      message,
    );
    expectError(() => measureTree(network(), options, edges), 'INVALID_TREE', message);
  });

  it('builds the trees of a manager, whose call changes nothing if it is at fault', () => {
    const groups = new GroupManager(network(), { root: 'r', pool: ['x'], algorithm: star });
    for (const id of ['a', 'b']) groups.join('g', id);
    expectError(() => groups.join('g', 'y'), 'INVALID_TREE', /"star".*from "r" to "y"/);
    expect(groups.tree('g').edges).toEqual(star(GROUP));
    expect(groups.members('g')).toEqual(['a', 'b']);
  });

  it('may not be async, and its rejection does not end the process', () => {
    const algorithm = () => Promise.reject(new Error('late'));
    expectError(() => buildTree(network(), { ...GROUP, algorithm }), 'INVALID_TREE', /promise/);
  });

  it('may leave a member out of a group, which is then repaired', () => {
    const direct = (request) => star(request).filter((edge) => request.link(...edge));
    const groups = new GroupManager(network(), { root: 'r', pool: ['x'], algorithm: direct });
    for (const id of ['a', 'b']) groups.join('g', id);
    groups.removeLink('r', 'a');
    groups.fail('b');
    expect(groups.tree('g').edges).toEqual([
      ['r', 'x'],
      ['x', 'a'],
    ]);
    expect(groups.join('g', 'y').detached).toEqual(['y']);
  });

  it('must be given again to a group that was saved with it', () => {
    const groups = new GroupManager(network(), { root: 'r', pool: ['x'] });
    groups.configure('g', { algorithm: star });
    for (const id of ['a', 'b']) groups.join('g', id);
    const saved = JSON.parse(JSON.stringify(groups.save()));
    const restored = new GroupManager(network(), { root: 'r', pool: ['x'], saved });
    expect(restored.tree('g').edges).toEqual(star(GROUP));
    expectError(() => restored.join('g', 'x'), 'INVALID_STATE', /"algorithm"/);
    restored.leave('g', 'b');
    restored.configure('g', { algorithm: star });
    restored.join('g', 'x');
    expect(restored.tree('g').children('r')).toEqual(['a', 'x']);
  });

  it('takes part in a simulation under its name', () => {
    const { runs } = simulateAoi({ players: 20, events: 40, algorithms: [star], reducers: ['cm'] });
    expect(runs).toMatchObject([{ algorithm: 'star', bySize: [{ relays: 0 }] }]);
  });
});

describe('a tree from anywhere', () => {
  it('is measured as the build measured it, in any order of its edges', () => {
    fc.assert(
      fc.property(scenarios(), fleetOptions(), fc.boolean(), (scenario, drawn, allSend) => {
        const { network, options } = realiseFleet(scenario, drawn);
        const request = { ...options, algorithm: 'sph', senders: allSend ? 'all' : undefined };
        fc.pre(!errorOf(() => buildTree(network, request)));
        const tree = buildTree(network, request);
        const edges = tree.edges.map((edge) => (allSend ? edge.toReversed() : edge)).reverse();
        expect({ ...measureTree(network, request, edges) }).toEqual({ ...tree });
        expect(checkTree(network, request, tree)).toHaveLength(tree.violations.length);
      }),
    );
  });

  it('has each missed bound listed', () => {
    const tree = {
      root: 'r',
      edges: [
        ['r', 'a'],
        ['a', 'b'],
      ],
    };
    expect(
      checkTree(network(), { ...GROUP, maxDelay: 12, maxHops: 1, maxDegree: 1 }, tree),
    ).toEqual([
      '"a" misses its bound on degree: it has 2, and the limit is 1.',
      '"b" misses its bound on delay: it has 15, and the limit is 12.',
      '"b" misses its bound on hops: it has 2, and the limit is 1.',
    ]);
  });

  it('may have no relay that serves nobody', () => {
    expectError(
      () => measureTree(network(), GROUP, [...star(GROUP), ['r', 'x']]),
      'INVALID_TREE',
      /"x" serves no member/,
    );
  });
});

it('an objective is refused where it would be ignored', () => {
  const serving = (minimize) =>
    algorithms.filter(
      (algorithm) => !errorOf(() => buildTree(network(), { ...GROUP, algorithm, minimize })),
    );
  expect([serving('delay'), serving('diameter')]).toEqual([
    ['auto', 'spt'],
    ['auto', 'mddbst'],
  ]);
  const options = { root: 'r', algorithm: 'sph', minimize: 'delay' };
  expectError(
    () => new GroupManager(network(), options),
    'INVALID_OPTION',
    /sph does not aim at the least delay/,
  );
  expect(
    errorOf(() => new GroupManager(network(), { ...options, strategy: 'repair' })),
  ).toBeUndefined();
});
