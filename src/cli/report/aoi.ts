import type { AoiReport, AoiRun, SizeClass } from '../../sim/aoi.js';
import { dot, line, ruleY } from './libraries.js';
import { cards, chart, element, legend, PALETTE, page, section, table } from './page.js';

const PLOTS: readonly (readonly [figure: keyof SizeClass, title: string])[] = [
  ['totalDelay', 'Total delay of all edges'],
  ['diameter', 'Diameter: the worst delay between two members'],
  ['degree', 'Highest degree'],
  ['ms', 'Time for a change, ms'],
  ['relays', 'Relays used'],
  ['edgesChanged', 'Edges changed'],
];

/** A mean over fewer events is noise as much as trend. */
const FEW_EVENTS = 10;
const REDUCERS: Record<string, string> = {
  spg: 'The unreduced graph (spg): every player may relay',
  cm: 'cm: only the members, fully linked',
  'rr-cm': 'rr-cm: the members and some relays that take turns, fully linked',
  'f-cm': 'f-cm: the members and some relays, those of the last tree first, fully linked',
  kbl: "kbl: only the members, with each one's best few links",
  'rr-kbl': "rr-kbl: each member's best few links, and some relays that take turns",
  'f-kbl': "f-kbl: each member's best few links, and some relays, those of the last tree first",
};

const DECADES = [0.001, 0.01, 0.1, 1, 10, 100, 1000];

/** The plots of Vik, Griwodz and Halvorsen, once for each reducer. */
export function aoiPage(
  { players, events, runs, range }: AoiReport,
  rows: readonly (readonly string[])[],
  architectures: readonly (readonly string[])[],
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
    const sound = points.filter((point) => point.events >= FEW_EVENTS);
    const thin = points.filter((point) => point.events < FEW_EVENTS);
    const tooltip = (point: (typeof all)[number]): string =>
      `${point.name}: ${point.events} events`;
    const plots = PLOTS.map(([y, title]): [string, Node] => {
      const values = all.map((point) => point[y]).filter((value) => value > 0);
      const isLog = y === 'ms';
      const domain = [isLog ? Math.min(1, ...values) : 0, Math.max(0, ...values) || 1];
      const marks = [
        isLog ? [] : ruleY([0]),
        line(sound, { x: 'size', y, z: 'name', stroke: 'name' }),
        dot(sound, { x: 'size', y, fill: 'name', r: 2.5, title: tooltip }),
        dot(thin, {
          x: 'size',
          y,
          stroke: 'name',
          strokeWidth: 1,
          strokeOpacity: 0.6,
          r: 2.5,
          title: tooltip,
        }),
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
    return element(
      'details',
      i === 0 ? { open: '' } : {},
      element('summary', {}, REDUCERS[reducer]),
      legend(color),
      cards(plots),
    );
  };

  const covered = Math.max(
    0,
    ...runs.map(({ bySize }) => bySize.reduce((sum, sizes) => sum + sizes.events, 0)),
  );
  return page(
    'Trees for areas of interest',
    section(
      'Each player, over all its tiles',
      `Each of the ${players} players subscribes to the tiles within ${range} of its own, and in each round publishes one message to the subscribers of that one. Delays are those from one player to another. Connections are a player's distinct neighbours, and upload is the copies that it sends in a round, over all its tiles. On the trees every member sends, and the worst delay is minimised.`,
      table(architectures),
    ),
    section(
      'By group size',
      `Means over the ${covered} of ${events} joins and leaves, among ${players} players, that left a group with at least two members. A hollow point rests on fewer than ${FEW_EVENTS} events, and no line runs through it. Delays are in the network's unit, which is ms for the built-in one. A reducer shrinks the graph that a tree is built on. A figure has the same scale under every reducer, and algorithms that agree hide one another.`,
      ...[...new Set(runs.map(({ reducer }) => reducer))].map(plotsFor),
    ),
    element('details', {}, element('summary', {}, 'All figures'), table(rows, 4)),
  );
}
