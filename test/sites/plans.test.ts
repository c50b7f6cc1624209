import { chooseRelays, Network } from 'arborcast';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { generatedFleet, measuredFleets } from '../../bench/fleet-cases.js';
import { Random } from '../../src/random.js';
import { describeData } from '../support/data.js';
import { expectGate } from '../support/gate.js';
import { bestRank, naivePlan, rankOf } from '../support/plans.js';
import { runs } from '../support/runs.js';

/** Any mix of the options, on a network that may be sparse, one-way and full of ties. */
function randomRequest(seed, siteCount, memberCount) {
  const random = new Random(seed);
  const maybe = (chance, value) => (random.float() < chance ? value : undefined);
  const ids = Array.from({ length: 1 + siteCount + memberCount }, (_, i) => `n${i}`);
  const byNode = (draw) => {
    const values = new Map(ids.map((id) => [id, draw()]));
    return (id) => values.get(id);
  };
  const density = maybe(0.3, 0.6) ?? 1;
  const senderPrice = maybe(
    0.5,
    byNode(() => 0.1 * (1 + random.below(3))),
  );
  const network = Network.fromLinks(
    ids.flatMap((source) =>
      ids
        .filter((target) => target !== source && random.float() < density)
        .map((target) => ({
          source,
          target,
          delay: 1 + random.below(60),
          cost: senderPrice?.(source) ?? 0.05 * random.below(9),
        })),
    ),
    { directed: true },
  );
  for (const id of ids) network.addNode(id);
  const root = maybe(0.8, ids[0]);
  const candidates = ids.slice(1, 1 + siteCount);
  const members = maybe(0.25, random.sample(ids, memberCount)) ?? ids.slice(1 + siteCount);
  const minimize = ['cost', 'cost', 'mean', 'worst'][random.below(4)];
  const drawnWeight = byNode(() => random.below(9));
  const weight = maybe(0.8, (id) => (id === members[0] ? 3 : drawnWeight(id)));
  const total = members.reduce((sum, id) => sum + (weight?.(id) ?? 1), 0);
  const options = {
    root,
    candidates,
    members,
    minimize,
    weight,
    count: minimize === 'cost' && random.below(2) ? undefined : 1 + random.below(siteCount),
    existing: maybe(0.25, random.sample(candidates, 1)),
    capacity: maybe(
      0.65,
      byNode(() => Math.ceil(total * (0.15 + 0.5 * random.float()))),
    ),
    target: maybe(0.6, { share: 0.5 + 0.1 * random.below(6), delay: 20 + random.below(50) }),
    maxDelay: maybe(
      0.3,
      byNode(() => maybe(0.5, 20 + random.below(60)) ?? Infinity),
    ),
    hopDelay: maybe(
      0.3,
      byNode(() => random.below(6)),
    ),
    rent: byNode(() => random.below(4)),
    traffic: maybe(0.85, { perWeight: 1 + random.below(3), perRelay: root && 5 * random.below(4) }),
  };
  return { network, options };
}

const near = (value) => expect.closeTo(value, 7);
const nearEach = (map) => new Map([...map].map(([id, value]) => [id, near(value)]));

/** Holds every figure of a plan against those that its tree alone gives, and returns the latter. */
function expectValid(network, options, plan) {
  const { root, candidates, existing = [], count = Infinity, members } = options;
  const { relays, tree, sites, cost, violations } = plan;
  const naive = naivePlan(network, options, { ...plan, edges: tree?.edges });
  expect(relays.length).toBeLessThanOrEqual(count);
  expect(relays).toEqual(expect.arrayContaining(existing));
  expect(candidates).toEqual(expect.arrayContaining(relays));
  expect(plan).toMatchObject({
    homes: naive.homes,
    delays: nearEach(naive.delays),
    mean: near(naive.mean),
    worst: near(naive.worst),
    share: near(naive.share),
  });
  const { rent, feeds, members: traffic } = naive.bill;
  expect(cost).toEqual({
    total: near(naive.cost),
    rent: near(rent),
    feeds: near(feeds),
    members: near(traffic),
  });
  expect(new Map([...sites].map(([id, { load }]) => [id, load]))).toEqual(nearEach(naive.loads));
  const missed = (kind) => violations.filter(({ bound }) => bound === kind);
  const excess = (kind) => missed(kind).reduce((sum, { value, limit }) => sum + value - limit, 0);
  expect([excess('capacity'), missed('delay').length, excess('delay'), -excess('share')]).toEqual(
    [naive.overload, naive.late, naive.lateness, naive.shortfall].map(near),
  );
  if (root === undefined) return naive;
  expect(tree.edges.map(([, child]) => child).sort()).toEqual(
    [...new Set([...relays, ...members])].filter((id) => id !== root).sort(),
  );
  expect([root, ...relays]).toEqual(expect.arrayContaining(tree.edges.map(([parent]) => parent)));
  expect(new Map(members.map((id) => [id, tree.delayTo(id)]))).toEqual(nearEach(naive.delays));
  return naive;
}

it('a small plan is the best of all, by brute force', () => {
  fc.assert(
    fc.property(fc.noShrink(fc.noBias(fc.nat())), (seed) => {
      const { network, options } = randomRequest(seed, 3, 4 + (seed % 2));
      const best = bestRank(network, options);
      if (best.length === 0)
        return void expect(() => chooseRelays(network, options)).toThrow(
          expect.objectContaining({ code: 'UNREACHABLE' }),
        );
      const plan = expectValid(network, options, chooseRelays(network, options));
      expect(rankOf(plan, options)).toEqual(best.map(near));
    }),
    runs(0.5),
  );
});

it('a larger plan has the figures of its tree, whatever the effort', () => {
  fc.assert(
    fc.property(fc.noShrink(fc.noBias(fc.nat())), (seed) => {
      const { network, options } = randomRequest(seed, 16, 30);
      const request = {
        ...options,
        count: options.count && options.count + 4,
        effort: [0, 0.02][seed % 2],
      };
      expectValid(network, request, chooseRelays(network, request));
    }),
    runs(0.2),
  );
});

it('the bill does not rise as the target is eased in small steps', () => {
  const { network, options } = generatedFleet(24, 7);
  const request = { ...options, capacity: 4 * options.capacity };
  const plans = [1, 1.05, 1.1, 1.15, 1.2, 1.25].map((factor) =>
    chooseRelays(network, {
      ...request,
      target: { share: 0.85, delay: factor * options.target.delay },
    }),
  );
  const bills = plans
    .filter(({ violations }) => violations.length === 0)
    .map(({ cost }) => cost.total);
  expect(bills.at(-1)).toBeLessThan(bills[0]);
  for (const [i, bill] of bills.slice(1).entries())
    expect(bill).toBeLessThanOrEqual(1.001 * bills[i]);
});

it('plans with 40 candidates and full sites are on average within 0.08% of those that ten times the effort found', () =>
  expectGate((effort) => {
    const gaps = [27_503.1, 27_646.9].map((best, i) => {
      const { network, options } = generatedFleet(80, 40, i + 1);
      return 100 * (chooseRelays(network, { ...options, effort }).cost.total / best - 1);
    });
    return (gaps[0] + gaps[1]) / 2;
  }, 0.08));

describeData('on the public fleets', () => {
  it('every plan is valid, and near the optimum', async () => {
    const gaps = (await measuredFleets()).map(({ network, options, best }) => {
      const plan = chooseRelays(network, options);
      expect(plan.violations).toEqual([]);
      return 100 * (expectValid(network, options, plan).cost / best - 1);
    });
    expect(Math.max(...gaps)).toBeLessThanOrEqual(0.1);
  });
});
