import { ArborcastError, algorithms, buildTree } from 'arborcast';
import { cityGroups } from './instances.js';
import { gapPercent, mean, median, medianMs, report } from './measure.js';

/** Every algorithm on groups of 45, on a network in use and on one that has just changed. */
export async function speed(sweepMs: number): Promise<void> {
  const groups = await cityGroups();
  const { network } = groups[0];
  const [{ source, target, delay }] = network.links();
  const change = (): void => network.setLink(source, target, { delay });

  const rows = algorithms.map((algorithm) => {
    const maxStretch = algorithm === 'dcsp' || algorithm === 'dcsph' ? 1.3 : undefined;
    const builds = groups.map(({ options }) => {
      const request = { ...options, algorithm, maxStretch };
      return () => buildTree(network, request);
    });
    try {
      return [
        maxStretch ? `${algorithm}, stretch ${maxStretch}` : algorithm,
        median(builds.map((build) => medianMs(build, 25))) / sweepMs,
        median(builds.map((build) => medianMs(build, 10, change))) / sweepMs,
        mean(builds.map((build, i) => gapPercent(build().metrics.cost, groups[i].best))),
      ];
    } catch (error) {
      if (error instanceof ArborcastError) return [algorithm, error.message];
      throw error;
    }
  });
  report('Groups of 45 on 242 nodes, in sweeps', [
    ['algorithm', 'unchanged network', 'after a change', '% above the optimum'],
    ...rows,
  ]);
}
