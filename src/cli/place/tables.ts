// A plan in tables, each with its header first. A column that the request gives no meaning to is left out.
import { printable } from '../../errors.js';
import type { Site } from '../../sites/result.js';
import { optionFor } from '../../trees/problem/options.js';
import { formatNames, formatNumber, formatShare } from '../text.js';
import { describeMissed, isBilled } from './answer.js';
import type { PlannedFleet } from './planning.js';

const MAX_NAMES = 8;

type Column<Item> = readonly [title: string, cell: (item: Item) => string | number] | false;

function rowsOf<Item>(items: readonly Item[], columns: readonly Column<Item>[]): string[][] {
  const shown = columns.filter((column) => column !== false);
  const text = (cell: string | number): string =>
    typeof cell === 'number' ? formatNumber(cell) : cell;
  return [
    shown.map(([title]) => title),
    ...items.map((item) => shown.map(([, cell]) => text(cell(item)))),
  ];
}

/** The root, and then the sites by falling load. */
function sitesByLoad({ plan, options: { root } }: PlannedFleet): (Site & { id: string })[] {
  return [...plan.sites]
    .map(([id, site]) => ({ id, ...site }))
    .sort((a, b) => Number(b.id === root) - Number(a.id === root) || b.load - a.load);
}

export function siteRows(fleet: PlannedFleet): string[][] {
  const { plan, options } = fleet;
  const served = new Map(
    [...plan.sites.keys()].map((id) => [id, { members: 0, total: 0, worst: 0 }]),
  );
  const servedBy = (id: string) =>
    served.get(id) as { members: number; total: number; worst: number };
  for (const [member, home] of plan.homes) {
    const [sums, delay] = [servedBy(home), plan.delays.get(member) as number];
    sums.members++;
    sums.total += optionFor(options, 'weight', member) * delay;
    sums.worst = Math.max(sums.worst, delay);
  }
  const { tree } = plan;
  const hasTraffic = options.traffic !== undefined;
  return rowsOf(sitesByLoad(fleet), [
    ['site', ({ id }) => printable(id) + (options.existing.includes(id) ? ' (existing)' : '')],
    tree !== undefined && ['fed by', ({ id }) => printable(tree.parent(id) ?? '(the root)')],
    ['members', ({ id }) => servedBy(id).members],
    ['weight', ({ load }) => load],
    options.capacity !== undefined && [
      'capacity',
      ({ capacity }) => (capacity < Infinity ? capacity : '-'),
    ],
    ['mean delay', ({ id, load }) => (load > 0 ? servedBy(id).total / load : '-')],
    ['worst delay', ({ id }) => (servedBy(id).members > 0 ? servedBy(id).worst : '-')],
    hasTraffic && ['rent', ({ cost }) => cost.rent],
    hasTraffic && ['feed', ({ cost }) => cost.feeds],
    hasTraffic && ['traffic', ({ cost }) => cost.members],
    isBilled(fleet) && ['bill', ({ cost }) => cost.total],
  ]);
}

export function lossRows(fleet: PlannedFleet): string[][] {
  const { plan, options } = fleet;
  const losses = sitesByLoad(fleet).flatMap(({ id, loss }) => (loss ? { id, ...loss } : []));
  const loadsAfter = (takenOver: ReadonlyMap<string, number>): string[] =>
    [...takenOver]
      .sort((a, b) => b[1] - a[1])
      .map(
        ([id, added]) =>
          `${id} ${formatNumber((plan.sites.get(id) as Site).load + added)} (+${formatNumber(added)})`,
      );
  return rowsOf(losses, [
    ['if this is lost', ({ id }) => printable(id)],
    [options.target ? 'on target' : 'still served', ({ share }) => formatShare(share)],
    ['weight left out', ({ unserved }) => unserved],
    ['new loads', ({ takenOver }) => formatNames(loadsAfter(takenOver), MAX_NAMES) || '-'],
  ]);
}

export function curveRows(fleet: PlannedFleet): string[][] {
  const points = [...fleet.curve].map(([count, plan]) => ({ count, ...plan }));
  return rowsOf(points, [
    ['sites', ({ count }) => count],
    ['mean delay', ({ mean }) => mean],
    ['worst delay', ({ worst }) => worst],
    fleet.options.target !== undefined && ['on target', ({ share }) => formatShare(share)],
    isBilled(fleet) && ['bill', ({ cost }) => cost.total],
    points.some(({ violations }) => violations.length > 0) && [
      'misses',
      (plan) => describeMissed(plan) || '-',
    ],
    [
      'where',
      ({ count, relays }) =>
        `${formatNames(relays, MAX_NAMES) || 'the root alone'}${relays.length < count ? ` (${count} do no better)` : ''}`,
    ],
  ]);
}

/** The slowest members come first. */
export function memberRows({ plan: { homes, delays }, options }: PlannedFleet): string[][] {
  const slowestFirst = [...delays].sort((a, b) => b[1] - a[1]);
  return rowsOf(slowestFirst, [
    ['member', ([id]) => printable(id)],
    ['site', ([id]) => printable(homes.get(id) as string)],
    ['weight', ([id]) => optionFor(options, 'weight', id)],
    ['delay', ([, delay]) => delay],
  ]);
}
