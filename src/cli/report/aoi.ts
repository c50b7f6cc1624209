import type { AoiReport, AoiRun, SizeClass } from '../../sim/aoi.js';
import { dot, line, ruleY } from './libraries.js';
import { cards, chart, element, legend, PALETTE, page, section, table } from './page.js';

const PLOTS: readonly (readonly [figure: keyof SizeClass, title: string])[] = [
  ['totalDelay', 'Total delay'],
  ['diameter', 'Diameter'],
  ['degree', 'Highest degree'],
  ['ms', 'Time for a change, ms'],
  ['relays', 'Relays used'],
  ['edgesChanged', 'Edges changed'],
];

const DECADES = [0.001, 0.01, 0.1, 1, 10, 100, 1000];

/** The plots of Vik, Griwodz and Halvorsen, once for each reducer. */
export function aoiPage(
  { players, events, runs }: AoiReport,
  rows: readonly (readonly string[])[],
): string {
  const nameOf = ({ algorithm, strategy }: AoiRun): string =>
    strategy === 'rebuild' ? algorithm : `${algorithm}, ${strategy}`;
  const color = { domain: [...new Set(runs.map(nameOf))], range: PALETTE };
  const all = runs.flatMap((run) =>
    run.bySize.map((sizes) => ({
      ...sizes,
      reducer: run.reducer,
      name: nameOf(run),
      size: (sizes.from + sizes.to) / 2,
    })),
  );

  const plotsFor = (reducer: string, i: number): Node => {
    const points = all.filter((point) => point.reducer === reducer);
    const plots = PLOTS.map(([y, title]): [string, Node] => {
      const values = all.map((point) => point[y]).filter((value) => value > 0);
      const isLog = y === 'ms';
      const domain = [isLog ? Math.min(1, ...values) : 0, Math.max(0, ...values) || 1];
      const marks = [
        isLog ? [] : ruleY([0]),
        line(points, { x: 'size', y, z: 'name', stroke: 'name' }),
        dot(points, { x: 'size', y, fill: 'name', r: 2.5, title: 'name' }),
      ];
      const scale = {
        type: isLog ? 'log' : 'linear',
        domain,
        grid: true,
        label: null,
        ticks: isLog ? DECADES.filter((tick) => tick >= domain[0] && tick <= domain[1]) : 5,
        tickFormat: '~f',
      } as const;
      return [
        title,
        chart({
          color,
          marginBottom: 36,
          marginLeft: 48,
          x: { label: 'group size', domain: [0, Math.max(10, ...all.map(({ to }) => to))] },
          y: scale,
          marks,
        }),
      ];
    });
    const title = reducer === 'spg' ? 'The unreduced graph (spg)' : `The reducer ${reducer}`;
    return element(
      'details',
      i === 0 ? { open: '' } : {},
      element('summary', {}, title),
      legend(color),
      cards(plots),
    );
  };

  return page(
    'Trees for areas of interest',
    section(
      'By group size',
      `Means over ${events} joins and leaves of ${players} players. A figure has the same scale under every reducer, and algorithms that agree hide one another.`,
      ...[...new Set(runs.map(({ reducer }) => reducer))].map(plotsFor),
    ),
    element('details', {}, element('summary', {}, 'All figures'), table(rows, 4)),
  );
}
