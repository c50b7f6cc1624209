import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { algorithms, buildTree } from '../../src/index.js';
import { REGISTRY } from '../../src/trees/algorithms/registry.js';
import { errorOf } from '../support/errors.js';
import {
  atMost,
  cheapestSpanning,
  fastestDelays,
  naiveMetrics,
  naiveViolations,
  nearlyEqual,
  optimalCost,
  roles,
} from '../support/oracles.js';
import { runs } from '../support/runs.js';
import { fleetOptions, realise, realiseFleet, scenarios } from '../support/scenarios.js';
import { expectValid } from '../support/valid.js';

/** Those that choose by the mean do without links that exist in one direction only, as `one-way.test.ts` checks. */
const shapeFor = (algorithm) => ({ twoWay: REGISTRY[algorithm].choosesBy === 'mean' });

/** Runs `check` on scenarios in which every member can be reached. */
function forReachable(algorithm, check, shape = {}) {
  fc.assert(
    fc.property(scenarios({ ...shapeFor(algorithm), ...shape }), (scenario) => {
      const { network, options, maxDegree } = realise(scenario);
      const fastest = fastestDelays(network, options);
      fc.pre(options.members.every((id) => fastest.has(id)));
      const build = (extra = {}) => {
        const request = { ...options, algorithm, ...extra };
        const tree = buildTree(network, request);
        expectValid(network, request, tree);
        return tree;
      };
      check({ ...scenario, network, options, maxDegree, fastest, build });
    }),
  );
}

const PROOFS = {
  'fastest routes': (algorithm) =>
    forReachable(algorithm, ({ members, fastest, build }) => {
      const tree = build();
      expect(members.filter((id) => !nearlyEqual(tree.delayTo(id), fastest.get(id)))).toEqual([]);
    }),

  'direct links to the server': (algorithm) =>
    forReachable(
      algorithm,
      ({ network, options, ids, root, members, fastest, build }) => {
        const { forwards } = roles(network, options);
        const server = ids.findLast((id) => fastest.has(id) && forwards(id));
        const tree = build({ server });
        const direct = [...new Set([root, ...members])].filter((id) => network.link(id, server));
        // A server that would serve nobody is pruned.
        if (!tree.has(server)) return void expect(direct.length).toBeLessThanOrEqual(1);
        expect(
          direct.filter((id) => tree.parent(id) !== server && tree.parent(server) !== id),
        ).toEqual([]);
      },
      { twoWay: true },
    ),

  'cheapest without relays': (algorithm) =>
    forReachable(
      algorithm,
      ({ network, options, build }) => {
        const { terminals, forwards } = roles(network, options);
        const cheapest = cheapestSpanning(network, terminals, forwards);
        fc.pre(cheapest < Infinity);
        expect(build().metrics).toSatisfy(
          ({ cost, relays }) => relays === 0 && nearlyEqual(cost, cheapest),
        );
      },
      { symmetric: true },
    ),

  'the optimum': (algorithm) =>
    forReachable(algorithm, ({ network, options, build }) => {
      expect(build().metrics.cost).toSatisfy((cost) =>
        nearlyEqual(cost, optimalCost(network, options)),
      );
    }),

  'twice the optimum': (algorithm) =>
    forReachable(
      algorithm,
      ({ network, options, build }) => {
        const optimum = optimalCost(network, { ...options, leaves: [] });
        const { cost } = build({ leaves: undefined }).metrics;
        expect(cost).toSatisfy(() => atMost(optimum, cost) && atMost(cost, 2 * optimum));
      },
      { symmetric: true },
    ),

  'delay bound': (algorithm) =>
    forReachable(algorithm, ({ members, stretch, fastest, build }) => {
      const farthest = Math.max(0, ...members.map((id) => fastest.get(id)));
      expect(atMost(build({ maxStretch: stretch }).metrics.delay, stretch * farthest)).toBe(true);
      // Under a bound that some cannot meet, all the others still do.
      const late = build({ maxDelay: farthest * 0.63 }).violations.map(({ node }) => node);
      expect(new Set(late)).toEqual(
        new Set(members.filter((id) => !atMost(fastest.get(id), farthest * 0.63))),
      );
    }),

  'degree limits': (algorithm) => {
    const holds = ({ maxDegree, build }) => {
      const tree = build({ maxDegree });
      const neighbours = (id) => tree.edges.filter((edge) => edge.includes(id)).length;
      expect(tree.edges.flat().filter((id) => neighbours(id) > maxDegree(id))).toEqual([]);
    };
    forReachable(algorithm, (scenario) => {
      expect([undefined, 'DEGREE_INFEASIBLE']).toContain(errorOf(() => holds(scenario))?.code);
    });
    // On a complete network a tree exists whenever the degrees add up, and it must be found.
    const addsUp = (scenario) => {
      const { terminals, forwards } = roles(scenario.network, scenario.options);
      const slots = terminals.reduce(
        (sum, id) => sum + (forwards(id) ? scenario.maxDegree(id) : 1),
        0,
      );
      fc.pre(slots >= 2 * (terminals.length - 1));
      holds(scenario);
    };
    forReachable(algorithm, addsUp, { complete: true });
  },
};

describe.each(algorithms)('%s', (algorithm) => {
  it('builds a valid tree with the right metrics, or names a member that it cannot reach', () => {
    fc.assert(
      fc.property(scenarios(shapeFor(algorithm)), (scenario) => {
        const { network, options } = realise(scenario);
        const request = { ...options, algorithm };
        const fastest = fastestDelays(network, options);
        const cutOff = options.members.filter((id) => !fastest.has(id));
        if (cutOff.length > 0) {
          const error = errorOf(() => buildTree(network, request));
          expect(error.code).toBe('UNREACHABLE');
          for (const id of cutOff) expect(error.message).toContain(`"${id}"`);
          return;
        }
        const tree = buildTree(network, request);
        expectValid(network, request, tree);
        for (const [name, value] of Object.entries(naiveMetrics(network, options, tree.edges))) {
          expect(tree.metrics[name], name).toSatisfy((figure) => nearlyEqual(figure, value));
        }
      }),
    );
  });

  it('gives the same tree whatever was built before, and however members are listed', () => {
    forReachable(algorithm, (scenario) => {
      const { network, ids, members, build } = scenario;
      const fresh = buildTree(realise(scenario).network, { ...scenario.options, algorithm });
      for (const root of ids)
        errorOf(() => buildTree(network, { root, members: ids, algorithm: 'adh' }));
      expect(build({ members: new Set(members.toReversed()) }).edges).toEqual(fresh.edges);
    });
  });

  it('reports charges and missed bounds as an independent sum by direction does', () => {
    fc.assert(
      fc.property(scenarios(), fleetOptions(), (scenario, drawn) => {
        const { network, options } = realiseFleet(
          scenario,
          algorithm === 'exact' ? { rent: drawn.rent, hopDelay: drawn.hopDelay } : drawn,
        );
        const build = () => buildTree(network, { ...options, algorithm, effort: 0.05 });
        const error = errorOf(build);
        expect([undefined, 'UNREACHABLE', 'DEGREE_INFEASIBLE']).toContain(error?.code);
        fc.pre(!error);
        const tree = build();
        for (const [name, value] of Object.entries(naiveMetrics(network, options, tree.edges)))
          expect(tree.metrics[name], name).toSatisfy((figure) => nearlyEqual(figure, value));
        expect(tree.violations.map(({ node, bound }) => `${node} ${bound}`).sort()).toEqual(
          naiveViolations(network, options, tree.edges),
        );
      }),
      runs(0.4),
    );
  });

  if (REGISTRY[algorithm].choosesBy === 'mean') {
    it('chooses on the mean of the directions', () => {
      forReachable(algorithm, ({ build }) =>
        expect(build().edges).toEqual(build({ symmetric: true }).edges),
      );
    });
  }

  for (const guarantee of REGISTRY[algorithm].guarantees) {
    it(`keeps its promise: ${guarantee}`, () => PROOFS[guarantee](algorithm));
  }
});
