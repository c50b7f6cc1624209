import { expect, it } from 'vitest';
import { dataPath, readCases, steinerFiles } from '../../bench/data.js';
import { tightCases } from '../../bench/instances.js';
import { readNetwork, readNetworkFile } from '../../src/formats/index.js';
import { buildTree, checkTree, Network } from '../../src/index.js';
import { describeData } from '../support/data.js';
import { expectGate } from '../support/gate.js';

const sets = new Map();

async function instancesOf(set) {
  if (!sets.has(set)) {
    const read = async ({ path, optimum }) => {
      const { network, terminals } = await readNetworkFile(path);
      return { network, options: { root: terminals[0], members: terminals }, best: optimum };
    };
    sets.set(set, await Promise.all(steinerFiles(set).map(read)));
  }
  return sets.get(set);
}

async function casesOf(name, symmetric = name !== 'priced') {
  const cases = [];
  for (const { network: file, cost, proven: _, witness: __, ...options } of readCases(name)) {
    const path = dataPath(name === 'priced' ? 'fleet' : 'latency', file);
    if (!sets.has(path + symmetric))
      sets.set(path + symmetric, await readNetwork(path, { symmetric }));
    cases.push({ file, network: sets.get(path + symmetric), options, best: cost });
  }
  return cases;
}

const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;

function meanGapPercent(instances, extra) {
  const gaps = instances.map(({ network, options, best }) => {
    const tree = buildTree(network, { ...options, ...extra });
    if (!(extra.effort < 1)) expect(checkTree(network, options, tree)).toEqual([]);
    return 100 * (tree.metrics.cost / best - 1);
  });
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
}

describeData('against proven optima', () => {
  it.each([
    ['sph', 'pace-2018', 5.5],
    ['dnh', 'pace-2018', 23],
    ['adh', 'steinlib-i080', 3],
  ])('%s on %s is on average within %d percent', async (algorithm, set, most) => {
    const gap = meanGapPercent(await instancesOf(set), { algorithm });
    expect(gap).toBeGreaterThanOrEqual(0);
    expect(gap).toBeLessThanOrEqual(most);
  });

  const priced = async (name) => (await casesOf('priced')).filter(({ file }) => file === name);
  it.each([
    [
      'SteinLib B and C',
      0.25,
      async () => [...(await instancesOf('steinlib-b')), ...(await instancesOf('steinlib-c'))],
    ],
    ['SteinLib I080', 1, () => instancesOf('steinlib-i080')],
    ['PACE', 0.7, () => instancesOf('pace-2018')],
    ['the Steiner cases', 0.08, () => casesOf('steiner')],
    ['the small bounded cases', 0.02, () => casesOf('bounded-small')],
    ['the large bounded cases', 0.4, () => casesOf('bounded-large')],
    ['the priced regions', 0.04, () => priced('regions.csv')],
    ['unrelated prices', 0.8, () => priced('unrelated-prices.csv')],
  ])('auto on %s misses no bound, and is on average within %d percent', async (_, most, load) => {
    const instances = await load();
    const seeds = instances.length > 50 ? [1] : [1, 2, 3];
    await expectGate(
      (effort) => meanOf(seeds.map((seed) => meanGapPercent(instances, { effort, seed }))),
      most,
    );
  });

  it.each(['steiner', 'steinlib-b', 'steinlib-c'])(
    'lowerBound on %s is never above the optimum, and on average within 2 percent',
    async (name) => {
      const instances = await (name === 'steiner' ? casesOf(name) : instancesOf(name));
      const shares = instances.map(
        ({ network, options, best }) => buildTree(network, options).lowerBound / best,
      );
      expect(Math.max(...shares)).toBeLessThan(1 + 1e-6);
      expect(meanOf(shares)).toBeGreaterThan(0.98);
    },
  );

  it.each([
    ['priced', 3],
    ['bounded-small', 1.5],
    ['bounded-large', 1.5],
  ])('lowerBound on the %s cases is on average within %d percent', async (name, most) => {
    const shares = (await casesOf(name)).map(
      ({ network, options, best }) => buildTree(network, options).lowerBound / best,
    );
    expect(Math.max(...shares)).toBeLessThan(1 + 1e-6);
    expect(100 * (1 - meanOf(shares))).toBeLessThanOrEqual(most);
  });

  it('auto meets the bounds round a planted tree', () => {
    const late = tightCases().map(({ network, options }) => {
      const own = Network.fromLinks(network.links());
      return buildTree(own, options).violations.length;
    });
    expect(late).toEqual(Array(20).fill(0));
  });

  it('what auto proves on PACE and I080 is the optimum', async () => {
    const instances = [
      ...(await instancesOf('pace-2018')),
      ...(await instancesOf('steinlib-i080')),
    ].filter(({ network }) => network.nodeCount < 700);
    const proven = instances
      .map(({ network, options, best }) => ({
        tree: buildTree(network, { ...options, effort: 10 }),
        best,
      }))
      .filter(({ tree }) => tree.lowerBound === tree.metrics.cost);
    expect(proven.length).toBeGreaterThan(instances.length / 2);
    expect(proven.map(({ tree }) => tree.metrics.cost)).toEqual(proven.map(({ best }) => best));
  });

  it('auto by direction is never dearer than its symmetric tree billed by direction', async () => {
    const symmetric = await casesOf('steiner');
    for (const [i, { network, options }] of (await casesOf('steiner', false)).entries()) {
      const { edges } = buildTree(symmetric[i].network, options);
      const billed = edges.reduce((sum, edge) => sum + network.link(...edge).cost, 0);
      expect(buildTree(network, options).metrics.cost).toBeLessThanOrEqual(billed * (1 + 1e-12));
    }
  });

  it('auto by direction is on average within 0.2 percent of exact on groups of 10, and its bound holds', async () => {
    const gaps = (await casesOf('steiner', false)).slice(0, 8).map(({ network, options }) => {
      const small = { ...options, members: options.members.slice(0, 10) };
      const [tree, best] = [
        buildTree(network, small),
        buildTree(network, { ...small, algorithm: 'exact' }).metrics.cost,
      ];
      expect(tree.lowerBound).toBeLessThanOrEqual(best * (1 + 1e-12));
      return 100 * (tree.metrics.cost / best - 1);
    });
    expect(meanOf(gaps)).toBeLessThanOrEqual(0.2);
  });

  it('exact finds the optimum wherever there are few terminals', async () => {
    const small = (await instancesOf('steinlib-i080')).filter(
      ({ options }) => options.members.length <= 8,
    );
    expect(meanGapPercent(small, { algorithm: 'exact' })).toBe(0);
  });

  it("auto's least diameter is on average 10% below mddbst's", async () => {
    const ratios = (await casesOf('bounded-large')).map(({ network, options }) => {
      const diameter = (choice) =>
        buildTree(network, { ...options, maxDelay: undefined, ...choice }).metrics.diameter;
      return diameter({ minimize: 'diameter' }) / diameter({ algorithm: 'mddbst' });
    });
    expect(ratios.reduce((sum, ratio) => sum + ratio) / ratios.length).toBeLessThanOrEqual(0.9);
  });
});
