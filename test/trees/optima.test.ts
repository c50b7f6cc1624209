import { expect, it } from 'vitest';
import { dataPath, readCases, steinerFiles } from '../../bench/data.js';
import { readNetwork, readNetworkFile } from '../../src/formats/index.js';
import { buildTree, checkTree } from '../../src/index.js';
import { describeData } from '../support/data.js';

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

async function casesOf(name) {
  const cases = [];
  for (const { network: file, cost, root, members, relays, maxDegree, maxDelay } of readCases(
    name,
  )) {
    if (!sets.has(file)) sets.set(file, await readNetwork(dataPath('latency', file)));
    cases.push({
      network: sets.get(file),
      options: { root, members, relays, maxDegree, maxDelay },
      best: cost,
    });
  }
  return cases;
}

function meanGapPercent(instances, extra) {
  const gaps = instances.map(({ network, options, best }) => {
    const tree = buildTree(network, { ...options, ...extra });
    expect(checkTree(network, options, tree)).toEqual([]);
    expect(tree.violations).toEqual([]);
    return 100 * (tree.metrics.cost / best - 1);
  });
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
}

describeData('against proven optima', () => {
  it.each([
    ['auto', 'steinlib-b', 0.3],
    ['auto', 'steinlib-c', 0.8],
    ['auto', 'steinlib-i080', 2],
    ['auto', 'pace-2018', 1],
    ['sph', 'pace-2018', 5.5],
    ['dnh', 'pace-2018', 23],
    ['adh', 'steinlib-i080', 3],
  ])('%s on %s is on average within %d percent', async (algorithm, set, most) => {
    const gap = meanGapPercent(await instancesOf(set), { algorithm });
    expect(gap).toBeGreaterThanOrEqual(0);
    expect(gap).toBeLessThanOrEqual(most);
  });

  it.each([
    ['steiner', 0.2],
    ['bounded-small', 0.5],
    ['bounded-large', 2],
  ])(
    'auto on the %s cases misses no bound, and is on average within %d percent',
    async (name, most) => {
      expect(meanGapPercent(await casesOf(name), {})).toBeLessThanOrEqual(most);
    },
  );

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
