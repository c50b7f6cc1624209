import type { AoiReport, AoiRun, SizeClass } from '../../sim/aoi.js';
import { formatNames } from '../text.js';
import { dot, line, ruleY } from './libraries.js';
import { caption, cards, chart, element, legend, page, section } from './page.js';
import { PALETTE } from './style.js';
import { table } from './table.js';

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

/** Ticks for a logarithmic axis, from one at or below `least` to one at or above `most`: powers of ten, and between few of them 2 and 5. */
function logTicks(least: number, most: number): number[] {
  const [first, last] = [Math.floor(Math.log10(least)), Math.floor(Math.log10(most)) + 1];
  const digits = last - first > 3 ? [1] : [1, 2, 5];
  const all = Array.from({ length: last - first + 1 }, (_, i) =>
    digits.map((digit) => Number(`${digit}e${first + i}`)),
  ).flat();
  return all.slice(
    all.findLastIndex((tick) => tick <= least),
    all.findIndex((tick) => tick > most) + 1,
  );
}

/** The plots of Vik, Griwodz and Halvorsen, once for each reducer and strategy. */
export function aoiPage(
  { players, events, runs, range }: AoiReport,
  rows: readonly (readonly string[])[],
  architectures: readonly (readonly string[])[],
): string {
  const algorithms = [...new Set(runs.map(({ algorithm }) => algorithm))];
  const hasStrategies = new Set(runs.map(({ strategy }) => strategy)).size > 1;
  const titleOf = ({ reducer, strategy }: AoiRun): string =>
    REDUCERS[reducer] + (hasStrategies ? `; by ${strategy}` : '');
  const all = runs.flatMap((run) =>
    run.bySize.map((sizes) => ({
      ...sizes,
      title: titleOf(run),
      name: run.algorithm,
      size: (sizes.from + sizes.to) / 2,
    })),
  );

  const plotsFor = (heading: string, i: number): Node => {
    const points = all.filter((point) => point.title === heading);
    const drawn = algorithms.filter((algorithm) => points.some(({ name }) => name === algorithm));
    const color = {
      domain: drawn,
      range: drawn.map((algorithm) => PALETTE[algorithms.indexOf(algorithm)]),
    };
    const absent = runs
      .filter((run) => titleOf(run) === heading && !drawn.includes(run.algorithm))
      .map(({ algorithm }) => algorithm);
    const sound = points.filter((point) => point.events >= FEW_EVENTS);
    const thin = points.filter((point) => point.events < FEW_EVENTS);
    const tooltip = (point: (typeof all)[number]): string =>
      `${point.name}: ${point.events} events`;
    const plots = PLOTS.map(([y, title]): [string, Node] => {
      const values = all.map((point) => point[y]).filter((value) => value > 0);
      const isLog = y === 'ms';
      const most = Math.max(0, ...values) || 1;
      const ticks = isLog ? logTicks(Math.min(most, ...values), most) : undefined;
      const domain = [ticks?.[0] ?? 0, ticks?.at(-1) ?? most];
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
        ticks: ticks ?? 5,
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
      element('summary', {}, heading),
      ...(drawn.length > 0 ? [legend(color)] : []),
      ...(absent.length > 0
        ? [caption(`No result from ${formatNames(absent)}; see all figures below.`)]
        : []),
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
      ...[...new Set(runs.map(titleOf))].map(plotsFor),
    ),
    element('details', {}, element('summary', {}, 'All figures'), table(rows, 4)),
  );
}
