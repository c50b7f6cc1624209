import * as present from 'arborcast';
import { Random } from '../src/random.js';
import { hasData } from './data.js';
import { CHURN_BOUNDS, copyOf } from './group-scenarios.js';
import { generatedMatrix, tightCases } from './instances.js';
import { median, onceMs, report } from './measure.js';
import { released } from './released.js';

/** `auto` where the bounds are hard to meet, or the group is large, beside the released version. */
export async function bounds(): Promise<void> {
  const libraries = [present, await released()];
  if (hasData) {
    const lateIn = (library: typeof present, seed: number): number =>
      tightCases().filter(
        ({ network, options }) =>
          library.buildTree(copyOf(library, network), { ...options, seed }).violations.length > 0,
      ).length;
    report('Of 20 networks round a planted tree, those with a late member', [
      ['seed', 'late', 'released'],
      ...[1, 2, 3].map((seed) => [`${seed}`, ...libraries.map((library) => lateIn(library, seed))]),
    ]);
  }

  const rows = [true, false].flatMap((symmetric) => {
    const matrix = generatedMatrix(1500);
    const networks = libraries.map(({ Network }) => Network.fromMatrix(...matrix, { symmetric }));
    const pool = present.bestConnected(networks[0], 30);
    const roots = { 'the best-connected host': pool[0], 'any host': matrix[0][0] };
    return Object.entries(roots).flatMap(([rootName, root]) =>
      [pool, undefined].map((relays) => {
        const members = new Random(1).sample(
          matrix[0].filter((id) => id !== root),
          1000,
        );
        const runs = libraries.map(() => ({ ms: [] as number[], cost: 0, late: 0, floor: 0 }));
        for (let seed = 1; seed <= 3; seed++) {
          for (const [i, run] of runs.entries()) {
            const build = (): void => {
              const tree = libraries[i].buildTree(networks[i], {
                root,
                members,
                relays,
                seed,
                ...CHURN_BOUNDS,
              });
              run.cost += tree.metrics.cost;
              run.floor += tree.lowerBound ?? 0;
              run.late += tree.violations.length;
            };
            run.ms.push(onceMs(build));
          }
        }
        const [ours, theirs] = runs;
        return [
          `${symmetric ? 'symmetric' : 'by direction'}, from ${rootName}, ${relays ? 30 : 'all'} relays`,
          median(ours.ms),
          median(ours.ms) / median(theirs.ms),
          ours.cost / theirs.cost,
          ours.cost / ours.floor,
          `${ours.late} / ${theirs.late}`,
        ];
      }),
    );
  });
  report('1,000 members of 1,500 generated hosts, at degree 4 and stretch 1.3', [
    [
      'case',
      'ms',
      'time, of released',
      'cost, of released',
      'cost / lowerBound',
      'late / released',
    ],
    ...rows,
  ]);
}
