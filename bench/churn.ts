import * as present from 'arborcast';
import { buildTree, type GroupOptions, type Tree } from 'arborcast';
import { CHURN_BOUNDS, churnScenario, type Library } from './group-scenarios.js';
import { mean, median, onceMs, report } from './measure.js';
import { released } from './released.js';

/** The sizes of the group, each with the number of roots that it is played for. */
const SIZES = [
  [45, 6],
  [180, 4],
  [1000, 2],
] as const;
/** The events that a version plays before the other takes its turn. */
const TURN = 200;

/** One group whose members come and go, beside the released version. */
export async function churn(): Promise<void> {
  const libraries = [present, await released()];
  const rows: (string | number)[][] = [];
  const cases = [
    ...SIZES.map(([size, roots]) => ({ name: `${size}`, size, roots, options: {} })),
    { name: '45, least diameter', size: 45, roots: 4, options: { minimize: 'diameter' } as const },
    {
      name: '45, sph rebuilt',
      size: 45,
      roots: 2,
      options: { algorithm: 'sph', strategy: 'rebuild' } as const,
    },
  ];
  for (const { name, size, roots, options } of cases) {
    const runs: Run[][] = [];
    for (let seed = 0; seed < roots; seed++) runs.push(await play(libraries, size, seed, options));
    for (const [i, version] of ['present', 'released'].entries()) {
      const over = (figure: (run: Run) => number): number =>
        mean(runs.map((pair) => figure(pair[i])));
      const ms = over((run) => mean(run.ms));
      rows.push([
        `${name}, ${version}`,
        1000 * ms,
        (ms / mean(runs.map((pair) => mean(pair[1].ms)))).toFixed(3),
        Math.max(...runs.flatMap((pair) => pair[i].ms)),
        over((run) => mean(run.moved)),
        over((run) => mean(run.ratios)).toFixed(3),
        over((run) => median(run.ratios)).toFixed(3),
        100 * over((run) => mean(run.missed)),
      ]);
    }
  }
  report('2,000 joins and leaves: a pool of 30, degree 4, stretch 1.3', [
    [
      'members',
      'mean µs',
      'of released',
      'longest ms',
      'new parents',
      'mean / fresh',
      'median / fresh',
      '% missing a bound',
    ],
    ...rows,
  ]);
}

/** By event; `ratios` are to a fresh tree, and are sampled. */
interface Run {
  readonly ms: number[];
  readonly moved: number[];
  readonly missed: number[];
  readonly ratios: number[];
}

/** Plays the scenario once for the trees' quality, which also warms the code up, and once for the time. */
async function play(
  libraries: readonly Library[],
  size: number,
  seed: number,
  choice: Partial<GroupOptions>,
): Promise<Run[]> {
  const scenarios = await Promise.all(
    libraries.map((library) => churnScenario(library, size, seed)),
  );
  const [{ network, root, pool, start, steps }] = scenarios;
  const { minimize = 'cost' } = choice;
  const begin = () =>
    libraries.map((library, i) => {
      const groups = new library.GroupManager(scenarios[i].network, {
        root,
        pool,
        ...CHURN_BOUNDS,
        ...choice,
      });
      for (const id of start) groups.join('g', id);
      return groups;
    });
  const runs = libraries.map((): Run => ({ ms: [], moved: [], missed: [], ratios: [] }));

  const judged = begin();
  for (const [event, { joins, id, members }] of steps.entries()) {
    const isSampled = event % Math.ceil(size / 4) === 0;
    const fresh =
      isSampled && buildTree(network, { root, members, relays: pool, minimize, ...CHURN_BOUNDS });
    for (const [i, groups] of judged.entries()) {
      const { added, removed } = joins ? groups.join('g', id) : groups.leave('g', id);
      const { metrics, violations } = groups.tree('g') as Tree;
      runs[i].moved.push(
        added.filter(([, child]) => removed.some((edge) => edge[1] === child)).length,
      );
      runs[i].missed.push(Number(violations.length > 0));
      if (fresh) runs[i].ratios.push(metrics[minimize] / fresh.metrics[minimize]);
    }
  }

  const timed = begin();
  for (let first = 0; first < steps.length; first += TURN)
    for (const [i, groups] of timed.entries())
      for (const { joins, id } of steps.slice(first, first + TURN))
        runs[i].ms.push(onceMs(() => (joins ? groups.join('g', id) : groups.leave('g', id))));
  return runs;
}
