import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildTree, Network } from '../../../src/index.js';
import { Random } from '../../../src/random.js';
import { FeasibilitySearch } from '../../../src/trees/bounded/feasibility.js';
import { lowerBoundWithinLimits } from '../../../src/trees/bounded/lower-bound.js';
import { requestedProblem } from '../../../src/trees/build.js';
import { goalOf } from '../../../src/trees/live/goal.js';
import { toTree, unattainableBounds } from '../../../src/trees/result/finish.js';
import { links } from '../../support/links.js';
import { atMost, leastCosts } from '../../support/oracles.js';
import { fleetOptions, realiseFleet, scenarios } from '../../support/scenarios.js';

/** Problems in which each member alone could be on time, with the least cost of a tree in which all are. */
function forEachProblem(check) {
  fc.assert(
    fc.property(scenarios({ maxNodes: 6 }), fleetOptions(), (scenario, drawn) => {
      const { network, options } = realiseFleet(scenario, drawn);
      const least = leastCosts(network, options);
      fc.pre(least.any < Infinity);
      const { problem } = requestedProblem(network, options);
      fc.pre(unattainableBounds(problem).length === 0);
      check(problem, least.withinBounds);
    }),
  );
}

it('the search for any tree within the bounds finds one exactly if brute force does', () => {
  forEachProblem((problem, least) => {
    const found = new FeasibilitySearch(problem.graph, goalOf(problem)).advance(Infinity);
    expect(found && toTree(problem, found).violations).toEqual(least < Infinity ? [] : undefined);
  });
});

it('the lower bound under bounds is never above the optimum, however dear the tree that is known', () => {
  forEachProblem((problem, least) => {
    fc.pre(least < Infinity && problem.members.length > 0);
    for (const ceiling of [least, 1.5 * least])
      expect(lowerBoundWithinLimits(problem, ceiling)).toSatisfy((lowerBound) =>
        atMost(lowerBound, least),
      );
  });
});

it('auto keeps 1,000 members on time for little more than a tree without bounds', () => {
  const random = new Random(5);
  const points = Array.from({ length: 1001 }, (_, i) =>
    i === 0 ? [150, 60] : [300 * random.float(), 120 * random.float()],
  );
  const rows = points.map(([x, y]) =>
    points.map(([u, v]) => (12 + Math.hypot(x - u, y - v)) * Math.exp(random.float() - 0.5)),
  );
  const network = Network.fromMatrix([...points.keys()], rows, { symmetric: true });
  const group = { root: 0, members: network.nodes() };
  const tree = buildTree(network, { ...group, maxDegree: 4, maxStretch: 1.3 });
  expect(tree.violations).toEqual([]);
  expect(
    tree.metrics.cost / buildTree(network, { ...group, algorithm: 'mst' }).metrics.cost,
  ).toBeLessThan(1.3);
});

it('auto does not buy a cheap tree for a large group with late members', () => {
  const random = new Random(2);
  const points = Array.from({ length: 600 }, () => [100 * random.float(), 100 * random.float()]);
  const rows = points.map(([x, y]) => points.map(([u, v]) => 2 + Math.hypot(x - u, y - v)));
  const network = Network.fromMatrix([...points.keys()], rows);
  const group = { root: 0, members: network.nodes(), maxDegree: 3, maxStretch: 1.12 };
  expect(buildTree(network, group).violations).toEqual([]);
});

it('auto copes with weights that are hundreds of orders apart', () => {
  const network = links(
    ['r', 'a', 0, 2],
    ['a', 'b', 1e-300, 1],
    ['r', 'c', 1e-300, 1e100],
    ['b', 'c', 2, 1],
  );
  expect(buildTree(network, { root: 'r', members: ['c'], maxStretch: 1.5 }).edges).toEqual([
    ['r', 'c'],
  ]);
});
