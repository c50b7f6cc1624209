import { printable } from '../../errors.js';
import { curveRows, describeSites, type Placement, siteRows } from '../placement.js';
import { counted, formatNumber, say } from '../text.js';
import type { Drawing, DrawnNode } from './drawing.js';
import { dot, line, ruleX } from './libraries.js';
import { onMap } from './on-map.js';
import {
  axisMargin,
  COLOURS,
  caption,
  chart,
  element,
  legend,
  page,
  plainNumber,
  responsive,
  scrolling,
  section,
  table,
} from './page.js';
import { canMap, keyTo } from './pictures.js';
import { shortNames } from './short-names.js';

/** With more members, only the sites are named on the map. */
const MAX_ALL_NAMED = 40;
const CURVES = { domain: ['mean delay', 'worst delay'], range: [COLOURS.edge, COLOURS.root] };

export function placementPage(placement: Placement): string {
  const { sites, notes } = placement;
  const homes = [...sites.homes]
    .map(([member, home]) => ({ member, home, delay: sites.delays.get(member) as number }))
    .sort((a, b) => b.delay - a.delay)
    .map(({ member, home, delay }) => [printable(member), printable(home), formatNumber(delay)]);
  return page(
    'Where to put relays',
    section(
      `The best ${counted(sites.relays.length, 'site')}`,
      describeSites(placement),
      table(siteRows(placement)),
      ...mapOf(placement),
    ),
    section(
      'Delay against the number of sites',
      'Each point is the best choice that was found for that number, and the dashed line marks yours. Where the curve flattens, another site buys little.',
      legend(CURVES),
      ...responsive((width) => [curveOf(placement, Math.min(560, width))]),
      table(curveRows(placement), 0, 1),
    ),
    element(
      'details',
      {},
      element('summary', {}, 'Every member and its site, the slowest first'),
      table([['member', 'site', 'delay'], ...homes], 2),
    ),
    section('What was read', notes.join(' ')),
  );
}

function mapOf(placement: Placement): Node[] {
  const {
    sites: { relays, homes, delays },
    root,
    coordinates,
  } = placement;
  const ids = [...new Set([...relays, ...(root === undefined ? [] : [root]), ...homes.keys()])];
  const names = shortNames(
    ids.filter((id) => homes.size <= MAX_ALL_NAMED || id === root || relays.includes(id)),
  );
  const nodes = ids.map(
    (id): DrawnNode => ({
      id,
      role: relays.includes(id) ? 'relay' : id === root ? 'root' : 'member',
      missesBound: false,
      name: names.get(id),
      tooltip:
        printable(id) + (delays.has(id) ? `: ${formatNumber(delays.get(id) as number)}` : ''),
    }),
  );
  const drawing: Drawing = {
    nodes,
    edges: [...homes].flatMap(([member, home]) =>
      member === home ? [] : [[home, member] as const],
    ),
  };
  const { isMap, note } = canMap(placement, drawing);
  if (note) say(note);
  if (!isMap)
    return [caption(note || 'For a map, give the nodes a latitude and a longitude with --nodes.')];
  return [
    scrolling(keyTo(drawing, 'serves', false)),
    ...responsive((width) => onMap(drawing, coordinates, width, true).pictures),
    caption(`Coastlines are from Natural Earth. ${note}`),
  ];
}

function curveOf({ curve, sites, unit }: Placement, width: number): Element {
  const points = curve.flatMap(({ count, mean, worst }) =>
    [mean, worst].map((delay, i) => ({ count, delay, name: CURVES.domain[i] })),
  );
  return chart({
    width,
    height: 300,
    color: CURVES,
    marginLeft: axisMargin(Math.max(...curve.map(({ worst }) => worst))),
    marginTop: 28,
    marginBottom: 40,
    x: {
      label: 'sites',
      ticks: curve
        .map(({ count }) => count)
        .filter((count, i, all) => i === 0 || count - all[i - 1] > (all.at(-1) as number) / 20),
      tickFormat: plainNumber,
    },
    y: { label: unit ?? 'delay', zero: true, grid: true, tickFormat: plainNumber },
    marks: [
      ruleX([sites.relays.length], { stroke: COLOURS.faint, strokeDasharray: '3 3' }),
      line(points, { x: 'count', y: 'delay', stroke: 'name' }),
      dot(points, { x: 'count', y: 'delay', fill: 'name' }),
    ],
  });
}
