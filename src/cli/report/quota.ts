import type { QuotaReport, QuotaRun } from '../../sim/quota.js';
import { cell, line, ruleY, text } from './libraries.js';
import { cards, chart, legend, page, section } from './page.js';
import { COLOURS } from './style.js';
import { table } from './table.js';

const MIB = 2 ** 20;
const FILTER_COLOURS = {
  domain: ['none', 'uniform', 'density', 'the quota'],
  range: [COLOURS.faint, COLOURS.root, COLOURS.edge, COLOURS.bad],
};
const DASHED = { stroke: COLOURS.bad, strokeDasharray: '4 4' };
/** The colours of a tile, from nothing dropped to the default cap. */
const RATIO_COLOURS = { type: 'linear', range: ['#f5f7fa', '#f97316'], domain: [0, 0.75] } as const;

export function quotaPage(
  game: string,
  report: QuotaReport,
  rows: readonly (readonly string[])[],
  notes: readonly string[],
): string {
  const topologies = [...new Set(report.runs.map(({ topology }) => topology))];
  const filtered = report.runs.filter(({ filter }) => filter !== 'none');
  return page(
    `A bandwidth quota: ${game}`,
    section(
      'Spending against the quota',
      'In a star the origin sends each update to every player itself; over trees, relays pass it on. The red dashed line is the quota, spent at an even rate, and a filter does well if it ends just under it. With none, nothing is dropped. The uniform filter thins all tiles alike, and the density filter by how crowded they are; where the two agree, one hides the other.',
      legend(FILTER_COLOURS),
      cards(topologies.flatMap((topology) => spending(report, topology))),
    ),
    section(
      'Thinning by tile',
      "The percentage of each tile's distant updates that is dropped at the end. A blank tile has nothing dropped.",
      cards(filtered.map((run) => [`${run.topology}, ${run.filter}`, heatMap(run)])),
    ),
    section('The whole period', notes.join(' '), table(rows, 2)),
  );
}

function spending({ quota, seconds, runs }: QuotaReport, topology: string): [string, Node][] {
  const points = runs
    .filter((run) => run.topology === topology)
    .flatMap(({ filter, usedByUnit }) => {
      const unitSeconds = seconds / usedByUnit.length;
      let total = 0;
      return [0, ...usedByUnit].map((bytes, unit) => {
        total += bytes;
        const rate = usedByUnit[Math.max(0, unit - 1)] / unitSeconds / MIB;
        return { filter, time: unit * unitSeconds, total: total / MIB, rate };
      });
    });
  const draw = (
    y: 'total' | 'rate',
    unit: string,
    limit: ReturnType<typeof line | typeof ruleY>,
  ): Node =>
    chart({
      color: FILTER_COLOURS,
      marginLeft: 52,
      marginTop: 26,
      marginBottom: 36,
      x: { label: 'seconds' },
      y: { label: unit, zero: true, grid: true },
      marks: [
        line(points, {
          x: 'time',
          y,
          stroke: 'filter',
          curve: y === 'rate' ? 'step-before' : 'linear',
        }),
        limit,
      ],
    });
  return [
    [
      `${topology}: so far`,
      draw(
        'total',
        'MiB',
        line(
          [
            [0, 0],
            [seconds, quota / MIB],
          ],
          DASHED,
        ),
      ),
    ],
    [`${topology}: rate`, draw('rate', 'MiB/s', ruleY([quota / seconds / MIB], DASHED))],
  ];
}

function heatMap({ ratios }: QuotaRun): Node {
  const tiles = ratios.flatMap((row, y) => row.map((ratio, x) => ({ x, y, ratio })));
  const title = ({ x, y, ratio }: (typeof tiles)[number]): string =>
    `${x},${y}: ${Math.round(100 * ratio)}%`;
  return chart({
    height: 400,
    margin: 4,
    color: RATIO_COLOURS,
    axis: null,
    marks: [
      cell(tiles, { x: 'x', y: 'y', fill: 'ratio', title }),
      text(tiles, {
        x: 'x',
        y: 'y',
        text: ({ ratio }) => Math.round(100 * ratio),
        filter: ({ ratio }) => ratio > 0,
        // The tiles stay light on a dark page.
        fill: 'black',
        fontSize: Math.min(11, 200 / ratios.length),
      }),
    ],
  });
}
