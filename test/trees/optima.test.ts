import { expect, it } from 'vitest';
import { steinerFiles } from '../../bench/data.js';
import { readNetworkFile } from '../../src/formats/index.js';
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
    ['sph', 'pace-2018', 5.5],
    ['dnh', 'pace-2018', 23],
    ['adh', 'steinlib-i080', 3],
  ])('%s on %s is on average within %d percent', async (algorithm, set, most) => {
    const gap = meanGapPercent(await instancesOf(set), { algorithm });
    expect(gap).toBeGreaterThanOrEqual(0);
    expect(gap).toBeLessThanOrEqual(most);
  });
});
