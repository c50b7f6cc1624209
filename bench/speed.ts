import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { type AlgorithmName, algorithms, buildTree, Network, type TreeOptions } from 'arborcast';
import { Random } from '../src/random.js';
import { cityGroups, type Instance } from './instances.js';
import { gapPercent, mean, median, medianMs, report } from './measure.js';

/** Every algorithm on groups of 45: in a new process, on a network that was just loaded, on one that has just changed, and on one in use. */
export async function speed(sweepMs: number): Promise<void> {
  for (const symmetric of [true, false]) {
    const groups = await cityGroups(symmetric);
    const matrix = matrixOf(groups[0].network);
    const load = (): Network => Network.fromMatrix(matrix.ids, matrix.rows);
    // These groups are too large for exact.
    const rows = algorithms
      .filter((name) => name !== 'exact')
      .map((algorithm) => {
        const maxStretch = algorithm === 'dcsp' || algorithm === 'dcsph' ? 1.3 : undefined;
        const runs = groups.map((group) => timeBuilds(group, { algorithm, maxStretch }, load));
        const firstCalls = groups
          .slice(0, 3)
          .map(({ options }) => firstCallMs(matrix, { ...options, algorithm, maxStretch }));
        return [
          maxStretch ? `${algorithm}, stretch ${maxStretch}` : algorithm,
          median(firstCalls) / sweepMs,
          ...[0, 1, 2].map((column) => median(runs.map(({ ms }) => ms[column])) / sweepMs),
          symmetric ? mean(runs.map(({ gap }) => gap)) : Number.NaN,
        ];
      });
    report(`Groups of 45 on 242 nodes, ${symmetric ? 'symmetric' : 'by direction'}, in sweeps`, [
      ['algorithm', 'new process', 'just loaded', 'after setLink', 'in use', '% above the optimum'],
      ...rows,
      ['Network.fromMatrix', Number.NaN, medianMs(load, 200) / sweepMs],
    ]);
  }
}

function matrixOf(network: Network): { ids: string[]; rows: (number | null)[][] } {
  const ids = network.nodes();
  return { ids, rows: ids.map((a) => ids.map((b) => network.link(a, b)?.delay ?? null)) };
}

function firstCallMs(matrix: ReturnType<typeof matrixOf>, request: TreeOptions): number {
  const script = fileURLToPath(new URL('first-call.ts', import.meta.url));
  const input = JSON.stringify({ ...matrix, request });
  return Number(execFileSync(process.execPath, [...process.execArgv, script], { input }));
}

function timeBuilds(
  { options, best }: Instance,
  choice: { algorithm: AlgorithmName; maxStretch: number | undefined },
  load: () => Network,
): { ms: number[]; gap: number } {
  let network = load();
  const request = { ...options, ...choice };
  const build = () => buildTree(network, request);
  const gap = gapPercent(build().metrics.cost, best);
  const random = new Random(1);
  const change = (): void => {
    const [a, b] = random.sample(network.nodes(), 2);
    network.setLink(a, b, {
      delay: (network.link(a, b)?.delay ?? 100) * (0.9 + 0.2 * random.float()),
    });
  };
  const justLoaded = medianMs(build, 2, () => {
    network = load();
  });
  const changed = medianMs(build, 10, change);
  network = load();
  for (let i = 0; i < 20; i++) build();
  return { ms: [justLoaded, changed, medianMs(build, 25)], gap };
}
