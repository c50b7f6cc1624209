import * as present from 'arborcast';
import { hasData, readCases } from './data.js';
import { mean, report } from './measure.js';
import { released } from './released.js';
import { allSenders, estimated, type RoomsCase, rooms, walkingPeers } from './sharing-scenarios.js';

const SEEDS = [1, 2, 3, 4];

/** Trees on which everyone sends, and groups that share machines. */
export async function sharing(): Promise<void> {
  if (!hasData) return console.log('\nThe section "sharing" needs the public data.');
  await senders();
  await fleets();
  await peers();
  const rows = [];
  for (const isAmongMembers of [true, false]) {
    const ratios = await estimated(30, isAmongMembers);
    rows.push([
      isAmongMembers ? 'in the group' : 'anywhere',
      ratios.estimated,
      ratios.measuredOnly,
    ]);
  }
  report(
    '30 hosts that have pinged nine servers and five peers: cost as a multiple of that on all links',
    [['peers', 'with estimate', 'without'], ...rows],
  );
}

async function senders(): Promise<void> {
  await allSenders(12, 1);
  const rows = [];
  for (const size of [12, 45]) {
    const { gap, missed, ms, oneSenderMs } = await allSenders(size, 12);
    rows.push([String(size), gap, String(missed), ms, ms / oneSenderMs]);
  }
  report('buildTree with all sending, 12 seeds for each case', [
    ['members', 'gap, %', 'trees that miss a bound', 'ms', 'multiple of one sender'],
    ...rows,
  ]);
}

async function fleets(): Promise<void> {
  const rows = [];
  for (const fleet of readCases<RoomsCase>('rooms')) {
    const runs = [];
    for (const seed of SEEDS) runs.push(await rooms(fleet, seed));
    const { gap, moved, ms, rebalancedGap, rebalanceMs, fullest, faults } = meansOf(runs);
    rows.push([
      String(fleet.regions.length),
      gap,
      moved,
      ms,
      rebalancedGap,
      rebalanceMs,
      fullest,
      faults,
    ]);
  }
  report(`200 rooms on a fleet, the mean of ${SEEDS.length} seeds`, [
    [
      'regions',
      'gap, %',
      'others moved',
      'ms a room',
      'rebalanced, %',
      'ms',
      'fullest',
      'left out or late',
    ],
    ...rows,
  ]);
}

async function peers(): Promise<void> {
  const limitedTo = (limit: number) => (pool: readonly string[]) =>
    ({
      senders: 'all',
      minimize: 'diameter',
      maxConnections: (id: string) => (pool.includes(id) ? 64 : limit),
    }) as const;
  const unlimited = () =>
    ({
      root: (_: string, members: readonly string[]) => members[0],
      minimize: 'diameter',
    }) as const;
  const contenders = [
    ['released, no limit', await released(), unlimited],
    ['8 connections', present, limitedTo(8)],
    ['6 connections', present, limitedTo(6)],
  ] as const;
  const runs = contenders.map((): Awaited<ReturnType<typeof walkingPeers>>[] => []);
  for (const seed of SEEDS)
    for (const [i, [, library, choose]] of contenders.entries())
      runs[i].push(await walkingPeers(library, choose, { seed, ticks: 400 }));
  const base = meansOf(runs[0]);
  report(
    `300 peers walk for 400 ticks, the mean of ${SEEDS.length} seeds. Ratios are to the first row`,
    [
      [
        '',
        'cost',
        'worst delay',
        'opened a crossing',
        'most connections',
        'detached',
        'first commit, ms',
        'later ones, ms',
        'ratio',
      ],
      ...contenders.map(([name], i) => {
        const { cost, delay, opened, mostConnections, detached, firstMs, ms } = meansOf(runs[i]);
        const ratios = [cost / base.cost, delay / base.delay].map((ratio) => ratio.toFixed(3));
        return [name, ...ratios, opened, mostConnections, detached, firstMs, ms, ms / base.ms];
      }),
    ],
  );
}

function meansOf<Run extends Record<string, number>>(runs: readonly Run[]): Run {
  const means = Object.keys(runs[0]).map((name) => [name, mean(runs.map((run) => run[name]))]);
  return Object.fromEntries(means);
}
