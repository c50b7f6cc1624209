import * as present from 'arborcast';
import { hasData } from './data.js';
import { copyOf } from './group-scenarios.js';
import { backend, cityGroups, type Instance, measuredCases } from './instances.js';
import { gapPercent, mean, median, onceMs, report } from './measure.js';
import { released } from './released.js';

const SEEDS = 12;

/** `buildTree` with its default algorithm, in turns with the released version. */
export async function builds(): Promise<void> {
  const libraries = [present, await released()];
  const vary = (set: Instance[], more: Partial<Instance['options']>): Instance[] =>
    set.map(({ network, options }) => ({
      network,
      options: { ...options, ...more },
      best: Number.NaN,
    }));
  const cities = await cityGroups();
  const { network, players } = backend({ players: 2000, relays: 20, pings: 20 });
  const maxDegree = (id: string): number => (id === 'origin' ? Infinity : 121);
  const sets = new Map([
    ['45 of 242 cities', cities],
    ['the same at degree 4 and stretch 1.3', vary(cities, { maxDegree: 4, maxStretch: 1.3 })],
    [
      '2,000 leaves',
      [
        {
          network,
          options: { root: 'origin', members: players, leaves: players, maxDegree },
          best: Number.NaN,
        },
      ],
    ],
  ]);
  for (const name of hasData ? ['bounded-small', 'bounded-large', 'priced'] : [])
    sets.set(name, await measuredCases(name));
  if (hasData)
    sets.set(
      'least diameter',
      vary(await measuredCases('bounded-large'), { maxDelay: undefined, minimize: 'diameter' }),
    );

  const rows = [...sets].map(([name, set]) => {
    const copies = new Map(set.map(({ network }) => [network, network]));
    for (const network of copies.keys()) copies.set(network, copyOf(libraries[1], network));
    const ratios: number[] = [];
    const gaps: number[][] = [[], []];
    const floorGaps: number[] = [];
    for (let seed = 0; seed <= SEEDS; seed++) {
      for (const { network, options, best } of set) {
        const trees: present.Tree[] = [];
        const [ours, theirs] = [network, copies.get(network) ?? network].map((own, i) =>
          onceMs(() => trees.push(libraries[i].buildTree(own, { ...options, seed }))),
        );
        const figures = trees.map(({ metrics }) => metrics[options.minimize ?? 'cost']);
        if (seed === 0) continue;
        ratios.push(ours / theirs);
        floorGaps.push(-gapPercent(trees[0].lowerBound ?? 0, best));
        for (const [i, figure] of figures.entries())
          gaps[i].push(gapPercent(figure, best || figures[1]));
      }
    }
    return [name, median(ratios), ...gaps.map(mean), mean(floorGaps)];
  });
  report(
    `auto over ${SEEDS} seeds. Where no best cost is known, gaps are to the released version's tree`,
    [
      ['set', 'time, of released', '% above the best', 'released', 'lowerBound, % below the best'],
      ...rows,
    ],
  );
}
