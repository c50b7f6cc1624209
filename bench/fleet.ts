import { buildTree } from 'arborcast';
import { proveTree } from 'arborcast/milp';
import { hasData, readCases } from './data.js';
import { cityGroups, drawGroup, type Instance, measuredCases, steinerSet } from './instances.js';
import { gapPercent, mean, median, report } from './measure.js';
import { score } from './quality.js';

/** Priced cases, lower bounds, and every city as a relay. */
export async function fleet(): Promise<void> {
  if (!hasData) return console.log('\nThe fleet is skipped: it needs the public data.');
  const rows = [];
  for (const file of new Set(readCases('priced').map(({ network }) => network))) {
    const cases = await measuredCases('priced', file);
    const runs = [1, 2, 3, 4].map((seed) => score(cases, { seed }, seed === 4));
    rows.push([
      file,
      mean(runs.map(({ gap }) => gap)),
      runs[0].gap,
      String(runs.reduce((sum, { missed }) => sum + missed, 0)),
      runs[3].ms,
    ]);
  }
  report('auto with prices, rent, hop delay and tight bounds', [
    ['network', '% above the optimum, four seeds', 'the default seed', 'late trees', 'median ms'],
    ...rows,
  ]);

  const sets: [string, Instance[]][] = [
    ['steiner', await measuredCases('steiner')],
    ['steinlib-b', await steinerSet('steinlib-b')],
    ['steinlib-c', await steinerSet('steinlib-c')],
    ['priced', await measuredCases('priced')],
  ];
  const below = ({ network, options, best }: Instance): number =>
    -gapPercent(buildTree(network, options).lowerBound as number, best);
  report('lowerBound', [
    ['set', 'mean % below the optimum'],
    ...sets.map(([name, set]) => [name, mean(set.map(below))]),
  ]);

  const bounds = { maxStretch: 1.3, maxDegree: 4 };
  const wide = [];
  for (const symmetric of [true, false]) {
    const cases = await cityGroups(symmetric);
    const drawn = Array.from({ length: 20 }, (_, seed) => drawGroup(cases[0].network, 44, seed));
    for (const [name, set] of Object.entries({ cases, drawn })) {
      const groups = set.map(({ network, options }) => {
        const best = buildTree(network, { ...options, ...bounds, effort: 30 }).metrics.cost;
        return { network, options, best };
      });
      const runs = [1, 2, 3, 4].map((seed) => score(groups, { ...bounds, seed }, seed === 4));
      wide.push([
        `${name}, ${symmetric ? 'symmetric' : 'by direction'}`,
        mean(runs.map(({ gap }) => gap)),
        runs[0].gap,
        runs[3].ms,
      ]);
    }
  }
  report('auto with every city on offer as a relay, stretch 1.3 and degree 4', [
    ['groups', '% above effort 30, four seeds', 'the default seed', 'median ms'],
    ...wide,
  ]);
}

/** `proveTree` on the priced cases. */
export async function proofs(): Promise<void> {
  if (!hasData) return console.log('\nThe proofs are skipped: they need the public data.');
  const seconds = [];
  let proven = 0;
  for (const { network, options, best } of await measuredCases('priced')) {
    const start = performance.now();
    const { status, lowerBound } = await proveTree(network, options);
    seconds.push((performance.now() - start) / 1000);
    proven += Number(status === 'optimal' && Math.abs(gapPercent(lowerBound, best)) < 1e-6);
  }
  report('proveTree on the priced cases', [
    ['proven at the known optimum', 'median s', 'longest s'],
    [`${proven} of ${seconds.length}`, median(seconds), Math.max(...seconds)],
  ]);
}
