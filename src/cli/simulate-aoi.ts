import { Command, Option } from 'commander';
import type { ReadOptions } from '../formats/read.js';
import { AOI_RULES, type AoiReport, type AoiScenario, simulateAoi } from '../sim/aoi.js';
import { TRACE_MOVEMENTS } from '../sim/trace.js';
import { addFileFlags, HTML_FLAG, ids, numberFlag } from './flags.js';
import { outputFile } from './output.js';
import { withProgress } from './progress.js';
import { loadFile } from './source.js';
import { formatNumber, formatTable } from './text.js';

type Flags = Omit<AoiScenario, 'network'> &
  ReadOptions & { readonly json?: true; readonly html?: string };

export function aoiCommand(): Command {
  const command = new Command('aoi')
    .description('trees for areas of interest as players move, by algorithm, reducer and strategy')
    .argument('[file]', 'the network (default: the overlay of a Waxman router topology)')
    .option('--json', 'print JSON')
    .option(...HTML_FLAG)
    .option('--players <n>', 'default: 200', numberFlag(AOI_RULES.players))
    .option(
      '--events <n>',
      'joins and leaves to measure (default: 1500)',
      numberFlag(AOI_RULES.events),
    )
    .addOption(new Option('--movement <model>', 'default: hotspots').choices(TRACE_MOVEMENTS))
    .option('--penalty <ms>', 'for each router passed (default: 0)', numberFlag(AOI_RULES.penalty))
    .option('--algorithms <names>', 'default: all but exact', ids)
    .option('--reducers <names>', 'default: spg,cm,rr-cm,f-cm,rr-kbl,f-kbl', ids)
    .option('--strategies <names>', 'default: rebuild, and for auto also repair', ids)
    .option('--max-stretch <factor>', 'default: 1.3', numberFlag(AOI_RULES.maxStretch))
    .option('--max-degree <n>', 'default: 4', numberFlag(AOI_RULES.maxDegree))
    .option(
      '--range <tiles>',
      'of a player, for the architectures (default: 1)',
      numberFlag(AOI_RULES.range),
    )
    .option('--max-connections <n>', 'likewise (default: 8)', numberFlag(AOI_RULES.maxConnections))
    .option('--seed <n>', 'default: 1', numberFlag(AOI_RULES.seed));
  return addFileFlags(command).action(async (path: string | undefined, flags: Flags) => {
    const write = outputFile('html', flags.html);
    const network = (await loadFile(path, flags))?.network;
    const { players, events, movement, penalty, algorithms, reducers, strategies } = flags;
    const { maxStretch, maxDegree, range, maxConnections, seed } = flags;
    const report = await withProgress(
      (onProgress) =>
        simulateAoi({
          network,
          players,
          events,
          movement,
          penalty,
          algorithms,
          reducers,
          strategies,
          maxStretch,
          maxDegree,
          range,
          maxConnections,
          seed,
          onProgress,
        }),
      'Simulating',
    );
    const [rows, architectures] = [rowsOf(report), architectureRows(report)];
    console.log(
      flags.json
        ? JSON.stringify(report)
        : `${formatTable(rows, 4)}\n\n${formatTable(architectures)}`,
    );
    write?.((await import('./report/aoi.js')).aoiPage(report, rows, architectures));
  });
}

function rowsOf({ runs }: AoiReport): string[][] {
  const header = [
    'members',
    'algorithm',
    'reducer',
    'strategy',
    'events',
    'total delay',
    'diameter',
    'degree',
    'ms',
    'relays',
    'edges changed',
  ];
  const rows = runs
    .flatMap((run) => run.bySize.map((sizes) => ({ ...run, ...sizes })))
    .sort((a, b) => a.from - b.from)
    .map((row) => [
      `${row.from}-${row.to}`,
      row.algorithm,
      row.reducer,
      row.strategy,
      String(row.events),
      formatNumber(row.totalDelay),
      formatNumber(row.diameter),
      row.degree.toFixed(1),
      row.ms.toFixed(3),
      row.relays.toFixed(2),
      row.edgesChanged.toFixed(1),
    ]);
  const failures = runs.flatMap(({ algorithm, reducer, strategy, error }) =>
    error ? [['-', algorithm, reducer, strategy, error.message]] : [],
  );
  return [header, ...rows, ...failures];
}

function architectureRows({ architectures, maxConnections }: AoiReport): string[][] {
  const header = [
    'architecture',
    'mean delay',
    'worst delay',
    'mean connections',
    'most connections',
    'mean upload',
    'most upload',
    "server's upload",
    'undelivered',
  ];
  const rows = architectures.map((row) => [
    row.name === 'trees, limited' ? `trees, at most ${maxConnections} connections` : row.name,
    formatNumber(row.meanDelay),
    formatNumber(row.worstDelay),
    ...[
      row.meanConnections,
      row.mostConnections,
      row.meanUpload,
      row.mostUpload,
      row.serverUpload,
    ].map((count) => count.toFixed(1)),
    `${(100 * row.undelivered).toFixed(1)}%`,
  ]);
  return [header, ...rows];
}
