import { buildTree } from 'arborcast';
import { CITIES, hasData, STEINER_SETS } from './data.js';
import { backend, cityGroups, type Instance, measuredCases, steinerSet } from './instances.js';
import { gapPercent, mean, medianMs, report } from './measure.js';
import { score } from './quality.js';

const EFFORTS = [0.3, 1, 10, 100];

/** What effort buys, the other objectives, the exact solver, and the usual backend. */
export async function auto(): Promise<void> {
  const sets = hasData ? await measuredSets() : await generatedSets();
  const cell = (instances: Instance[], effort: number): string => {
    const { gap, ms, missed } = score(instances, { effort }, effort <= 1);
    return `${Math.abs(gap) < 0.005 ? '0.00' : gap.toFixed(2)} / ${ms.toPrecision(ms < 100 ? 2 : 3)}${missed ? ` (${missed} late)` : ''}`;
  };
  report('auto: mean % above the best known / median ms', [
    ['set', ...EFFORTS.map((effort) => `effort ${effort}`)],
    ...[...sets].map(([name, set]) => [name, ...EFFORTS.map((effort) => cell(set, effort))]),
  ]);

  const pace = sets.get('pace-2018');
  if (pace)
    report('auto on PACE at high effort', [
      ['effort', '% / ms'],
      ['500', cell(pace, 500)],
    ]);

  const large = sets.get('bounded-large') ?? [];
  const against = (minimize: 'delay' | 'diameter', algorithm: 'spt' | 'mddbst'): number =>
    mean(
      large.map(({ network, options }) => {
        const free = { ...options, maxDelay: undefined, maxStretch: undefined };
        const [ours, theirs] = [{ minimize }, { algorithm }].map(
          (choice) => buildTree(network, { ...free, ...choice }).metrics[minimize],
        );
        return gapPercent(ours, theirs);
      }),
    );
  const [{ network: cities, options: group }] = await cityGroups();
  const twelve = { ...group, members: group.members.slice(0, 12), algorithm: 'exact' } as const;
  const { network, players } = backend({ players: 2000, relays: 20, pings: 20 });
  const maxDegree = (id: string): number => (id === 'origin' ? Infinity : 121);
  const crowd = { root: 'origin', members: players, leaves: players, maxDegree };
  report('Other jobs', [
    ['measure', 'figure'],
    ['least diameter at degree 4, % above mddbst', against('diameter', 'mddbst')],
    ['least delay at degree 4, % above spt at any degree', against('delay', 'spt')],
    ['exact, 12 members on 242 nodes, in ms', medianMs(() => buildTree(cities, twelve))],
    [
      '2,000 players on 20 relays with 20% to spare, in ms',
      medianMs(() => buildTree(network, crowd), 500),
    ],
  ]);
}

async function measuredSets(): Promise<Map<string, Instance[]>> {
  const cities = await measuredCases('steiner', CITIES);
  const all = await measuredCases('steiner');
  const sets = new Map([
    ['steiner, cities', cities],
    ['steiner, PlanetLab', all.filter(({ network }) => network !== cities[0].network)],
  ]);
  for (const name of STEINER_SETS) sets.set(name, await steinerSet(name));
  for (const name of ['bounded-small', 'bounded-large']) sets.set(name, await measuredCases(name));
  return sets;
}

/** The best known is what the greatest effort finds. */
async function generatedSets(): Promise<Map<string, Instance[]>> {
  const groups = await cityGroups();
  const solved = (bounds: Partial<Instance['options']>): Instance[] =>
    groups.map(({ network, options }) => {
      const { cost } = buildTree(network, {
        ...options,
        ...bounds,
        effort: EFFORTS.at(-1),
      }).metrics;
      return { network, options: { ...options, ...bounds }, best: cost };
    });
  return new Map([
    ['steiner', solved({})],
    ['bounded-large', solved({ maxDegree: 4, maxStretch: 1.3 })],
  ]);
}
