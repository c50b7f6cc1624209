import { Command, Option } from 'commander';
import type { GameName } from '../sim/games.js';
import { HALF_LIFE_SOURCES } from '../sim/half-life.js';
import {
  LOADS,
  QUOTA_RULES,
  type QuotaReport,
  type QuotaScenario,
  simulateQuota,
} from '../sim/quota.js';
import { HTML_FLAG, numberFlag } from './flags.js';
import { outputFile } from './output.js';
import { withProgress } from './progress.js';
import { formatNumber, formatTable } from './text.js';

const DESCRIPTIONS: Record<GameName, string> = {
  fps: 'a bandwidth quota for a shooter: 150 players at 20 Hz',
  mmorpg: 'a bandwidth quota for a role-playing game: 250 players at 4 Hz, who flock',
  verdun: "Verdun's rate tiers under a bandwidth quota: 32 players who see the whole map",
};

export function quotaCommands(): Command[] {
  return (Object.keys(DESCRIPTIONS) as GameName[]).map((game) =>
    new Command(game)
      .description(DESCRIPTIONS[game])
      .option('--json', 'print JSON')
      .option(...HTML_FLAG)
      .option('--players <n>', "default: the game's", numberFlag(QUOTA_RULES.players))
      .option('--seconds <n>', 'the period (default: 600)', numberFlag(QUOTA_RULES.seconds))
      .option(
        '--quota <bytes>',
        "for the period (default: the game's)",
        numberFlag(QUOTA_RULES.quota),
      )
      .addOption(new Option('--load <shape>', 'default: steady').choices(LOADS))
      .option(
        '--flocking <share>',
        'of the players who keep to the centre',
        numberFlag(QUOTA_RULES.flocking),
      )
      .addOption(
        new Option('--source <model>', 'take sizes and gaps from Half-Life').choices(
          HALF_LIFE_SOURCES,
        ),
      )
      .option('--seed <n>', 'default: 1', numberFlag(QUOTA_RULES.seed))
      .action(
        async ({ json, html, ...scenario }: QuotaScenario & { json?: true; html?: string }) => {
          const write = outputFile('html', html);
          const report = await withProgress(
            (onProgress) => simulateQuota(game, { ...scenario, onProgress }),
            'Simulating',
          );
          console.log(json ? JSON.stringify(report) : describe(report));
          const notes = [`The quota is ${mib(report.quota)} MiB.`, ...shortfalls(report)];
          write?.(
            (await import('./report/quota.js')).quotaPage(game, report, summaryRows(report), notes),
          );
        },
      ),
  );
}

const mib = (bytes: number): string => formatNumber(bytes / 2 ** 20);
const percent = (share: number): string => (100 * share).toFixed(1);

function describe(report: QuotaReport): string {
  const { quota, runs } = report;
  const units = runs[0].usedByUnit.map((_, unit, all) => [
    String(unit + 1),
    ...runs.map(({ usedByUnit }) => percent((usedByUnit[unit] * all.length) / quota)),
  ]);
  return [
    "Bytes in each unit, as % of the unit's share of the quota",
    formatTable([
      ['unit', ...runs.map(({ topology, filter }) => `${topology} ${filter}`)],
      ...units,
    ]),
    `The whole period, with a quota of ${mib(quota)} MiB`,
    formatTable(summaryRows(report), 2),
    ...shortfalls(report),
  ].join('\n\n');
}

function summaryRows({ quota, runs }: QuotaReport): string[][] {
  const header = [
    'topology',
    'filter',
    'MiB',
    '% of quota',
    '% saved',
    'near Hz',
    'far Hz',
    'longest gap ms',
    'far error, tiles',
  ];
  const rows = runs.map((run) => {
    const unfiltered =
      runs.find(({ topology, filter }) => topology === run.topology && filter === 'none') ?? run;
    return [
      run.topology,
      run.filter,
      mib(run.used),
      percent(run.used / quota),
      percent(1 - run.used / unfiltered.used),
      run.nearHz.toFixed(1),
      run.farHz.toFixed(1),
      String(run.longestGapMs),
      run.meanError.toFixed(4),
    ];
  });
  return [header, ...rows];
}

function shortfalls({ runs }: QuotaReport): string[] {
  return runs.flatMap(({ topology, filter, shortfall }) =>
    shortfall
      ? `${topology}, ${filter}: at times even full thinning left ${mib(shortfall.leastBytesPerSecond)} MiB/s, against a quota of ${mib(shortfall.quotaBytesPerSecond)} MiB/s.`
      : [],
  );
}
