import { type AlgorithmName, ArborcastError, algorithms, buildTree } from 'arborcast';
import { hasData, STEINER_SETS } from './data.js';
import { type Instance, steinerSet } from './instances.js';
import { gapPercent, mean, median, medianMs, report } from './measure.js';

/** Every algorithm on the Steiner benchmarks, whose optima are proven. */
export async function quality(sweepMs: number): Promise<void> {
  if (!hasData)
    return console.log('\nThe Steiner benchmarks are skipped: they need the public data.');
  const sets = await Promise.all(STEINER_SETS.map(steinerSet));
  const cell = (algorithm: AlgorithmName, instances: Instance[]): string => {
    try {
      const { gap, ms } = score(instances, { algorithm });
      return `${gap.toFixed(2)} / ${(ms / sweepMs).toFixed(2)}`;
    } catch (error) {
      if (error instanceof ArborcastError) return 'refused';
      throw error;
    }
  };
  report('Mean % above the optimum / median sweeps', [
    ['algorithm', ...STEINER_SETS],
    ...algorithms.map((algorithm) => [algorithm, ...sets.map((set) => cell(algorithm, set))]),
  ]);
}

/** The mean gap, the median time, and the number of trees that miss a bound. */
export function score(instances: readonly Instance[], extra: Partial<Instance['options']>) {
  const requests = instances.map(({ options }) => ({ ...options, ...extra }));
  const trees = instances.map(({ network }, i) => buildTree(network, requests[i]));
  return {
    gap: mean(trees.map(({ metrics }, i) => gapPercent(metrics.cost, instances[i].best))),
    ms: median(
      instances.map(({ network }, i) => medianMs(() => buildTree(network, requests[i]), 2)),
    ),
    missed: trees.filter(({ violations }) => violations.length > 0).length,
  };
}
