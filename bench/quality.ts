import { type AlgorithmName, algorithms, buildTree } from 'arborcast';
import { hasData, STEINER_SETS } from './data.js';
import { type Instance, steinerSet } from './instances.js';
import { gapPercent, mean, median, medianMs, report } from './measure.js';

/** Every algorithm on the Steiner benchmarks, whose optima are proven. */
export async function quality(): Promise<void> {
  if (!hasData)
    return console.log('\nThe Steiner benchmarks are skipped: they need the public data.');
  const sets = await Promise.all(STEINER_SETS.map(steinerSet));
  const cell = (algorithm: AlgorithmName, instances: Instance[]): string => {
    const { gap, ms } = score(instances, { algorithm });
    return `${gap.toFixed(2)} / ${ms.toPrecision(2)}`;
  };
  report('Mean % above the optimum / median ms', [
    ['algorithm', ...STEINER_SETS],
    // Most of these groups are too large for exact.
    ...algorithms
      .filter((name) => name !== 'exact')
      .map((algorithm) => [algorithm, ...sets.map((set) => cell(algorithm, set))]),
  ]);
}

/** The mean gap, the median time, and the number of trees that miss a bound. Slow runs are timed once. */
export function score(
  instances: readonly Instance[],
  extra: Partial<Instance['options']>,
  repeat = true,
): { gap: number; ms: number; missed: number } {
  const runs = instances.map(({ network, options, best }) => {
    const request = { ...options, ...extra };
    const start = performance.now();
    const { metrics, violations } = buildTree(network, request);
    const ms = repeat ? medianMs(() => buildTree(network, request), 4) : performance.now() - start;
    return { gap: gapPercent(metrics.cost, best), ms, violations };
  });
  return {
    gap: mean(runs.map(({ gap }) => gap)),
    ms: median(runs.map(({ ms }) => ms)),
    missed: runs.filter(({ violations }) => violations.length > 0).length,
  };
}
