import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as present from 'arborcast';
import { hasData } from './data.js';
import type { Library } from './group-scenarios.js';
import { cityGroups, type Instance, steinerSet } from './instances.js';
import { gapPercent, mean, median, medianMs, onceMs, report } from './measure.js';
import { released } from './released.js';

type Load = (library: Library) => present.Network;

/** Every algorithm on a network that was just loaded, in turns with the released version and with the JavaScript kernel. */
export async function speed(): Promise<void> {
  const libraries = [present, await released(), await withoutWasm()];
  for (const symmetric of [true, false]) {
    const groups = await cityGroups(symmetric);
    const { network } = groups[0];
    const ids = network.nodes();
    const rows = ids.map((a) => ids.map((b) => network.link(a, b)?.delay ?? null));
    const load: Load = ({ Network }) => Network.fromMatrix(ids, rows);
    // These groups are too large for exact.
    const table = present.algorithms
      .filter((name) => name !== 'exact')
      .map((algorithm) => {
        const maxStretch = algorithm === 'dcsp' || algorithm === 'dcsph' ? 1.3 : undefined;
        const choice = { algorithm, maxStretch };
        const rounds = algorithm === 'auto' || algorithm === 'adh' ? 21 : 150;
        const [ours, theirs, twin] = timeBuilds(libraries, groups, () => load, choice, rounds);
        const firstCalls = groups
          .slice(0, 3)
          .map(({ options }) => firstCallMs({ ids, rows, request: { ...options, ...choice } }));
        return [
          maxStretch ? `${algorithm}, stretch ${maxStretch}` : algorithm,
          median(firstCalls),
          median(ours.ms),
          ...[theirs, twin].map(({ ms }) => median(ours.ms) / median(ms)),
          ...[ours, theirs].map(({ gap }) => (symmetric ? gap : Number.NaN)),
        ];
      });
    const [loadMs, releasedLoadMs] = libraries.map((library) => medianMs(() => load(library), 200));
    report(`Groups of 45 on 242 nodes, ${symmetric ? 'symmetric' : 'by direction'}`, [
      [
        'algorithm',
        'ms, new process',
        'ms',
        'of released',
        'of JavaScript',
        '% above the optimum',
        'released',
      ],
      ...table,
      ['Network.fromMatrix', Number.NaN, loadMs, loadMs / releasedLoadMs],
    ]);
  }
  if (hasData) await sparse(libraries.slice(0, 2));
}

async function sparse(libraries: Library[]): Promise<void> {
  const loaderOf = ({ network }: Instance): Load => {
    const links = network.links();
    return ({ Network }) => Network.fromLinks(links);
  };
  const set = await steinerSet('pace-2018');
  const [ours, theirs] = timeBuilds(libraries, set, loaderOf, { algorithm: 'sph' }, 15);
  report('sph on PACE 2018', [
    [
      'median ms',
      'median, of released',
      'sum, of released',
      'median ratio',
      '% above the optimum',
      'released',
    ],
    [
      median(ours.ms),
      median(ours.ms) / median(theirs.ms),
      mean(ours.ms) / mean(theirs.ms),
      median(ours.ms.map((ms, i) => ms / theirs.ms[i])),
      ours.gap,
      theirs.gap,
    ],
  ]);
}

/** A second copy of the library, which finds no WASM when it first looks. */
async function withoutWasm(): Promise<Library> {
  const library = (await import('../src/index.js')) as unknown as Library;
  const { Module } = WebAssembly;
  Object.assign(WebAssembly, { Module: undefined });
  library.Network.fromMatrix(
    [0, 1],
    [
      [0, 1],
      [1, 0],
    ],
  );
  Object.assign(WebAssembly, { Module });
  return library;
}

function firstCallMs(input: object): number {
  const script = fileURLToPath(new URL('first-call.ts', import.meta.url));
  return Number(
    execFileSync(process.execPath, [...process.execArgv, script], { input: JSON.stringify(input) }),
  );
}

/** For each library: the median time for each instance, after a third of the rounds to warm up; and the mean gap. */
function timeBuilds(
  libraries: readonly Library[],
  set: readonly Instance[],
  loaderOf: (instance: Instance) => Load,
  { algorithm, maxStretch }: Pick<present.TreeOptions, 'algorithm' | 'maxStretch'>,
  rounds: number,
): { ms: number[]; gap: number }[] {
  const loaders = set.map(loaderOf);
  const runs = libraries.map(() => ({ times: set.map((): number[] => []), gaps: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const [i, { options, best }] of set.entries()) {
      const request = {
        root: options.root,
        members: options.members,
        algorithm,
        maxStretch,
        seed: round,
      };
      for (const [own, library] of libraries.entries()) {
        const network = loaders[i](library);
        let cost = 0;
        runs[own].times[i].push(
          onceMs(() => (cost = library.buildTree(network, request).metrics.cost)),
        );
        runs[own].gaps.push(gapPercent(cost, best));
      }
    }
  }
  return runs.map(({ times, gaps }) => ({
    ms: times.map((all) => median(all.slice(rounds / 3))),
    gap: mean(gaps),
  }));
}
