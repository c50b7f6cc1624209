import { printable } from '../../errors.js';
import { describeAlternatives, describeAnswer } from '../place/answer.js';
import type { PlannedFleet } from '../place/planning.js';
import { curveRows, lossRows, memberRows, siteRows } from '../place/tables.js';
import { formatNumber, say } from '../text.js';
import { type Drawing, type DrawnNode, MAX_ALL_NAMED } from './drawing.js';
import { dot, line, ruleX } from './libraries.js';
import {
  axisMargin,
  caption,
  chart,
  element,
  legend,
  page,
  plainNumber,
  responsive,
  section,
} from './page.js';
import { canMap, keyTo, namedMaps } from './pictures.js';
import { shortNames } from './short-names.js';
import { COLOURS } from './style.js';
import { table } from './table.js';

/** This few numbers of sites need no chart. */
const MAX_UNCHARTED = 3;
const CURVES = { domain: ['mean delay', 'worst delay'], range: [COLOURS.edge, COLOURS.root] };

export function fleetPage(fleet: PlannedFleet): string {
  const { plan, curve, notes } = fleet;
  const [headline, ...reasons] = describeAnswer(fleet);
  const hasCurve = curve.size > MAX_UNCHARTED;
  return page(
    'A plan for the fleet',
    section(
      headline,
      reasons.join(' '),
      ...describeAlternatives(fleet).map((sentence) => element('p', {}, sentence)),
      ...mapOf(fleet),
    ),
    section(
      'The sites',
      "A site's weight is the sum of its members' weights, such as their numbers of players. Its bill is its rent, the feed that it receives and its traffic to its members.",
      table(siteRows(fleet), plan.tree ? 2 : 1),
    ),
    ...(plan.relays.length > 0
      ? [
          section(
            'If a site is lost',
            'Nothing is rented in its place, and members who are still served stay where they are. The others go to the sites with room that reach them soonest.',
            table(lossRows(fleet), 1, 1),
          ),
        ]
      : []),
    section(
      'Other numbers of sites',
      `Each row is the best plan that was found for that number.${hasCurve ? ' The dashed line marks yours. Where the curve flattens, another site buys little.' : ''}`,
      ...(hasCurve
        ? [legend(CURVES), ...responsive((width) => [curveOf(fleet, Math.min(560, width))])]
        : []),
      table(curveRows(fleet), 0, 1),
    ),
    element(
      'details',
      {},
      element('summary', {}, 'Every member and its site, the slowest first'),
      table(memberRows(fleet), 2),
    ),
    section('What was read', notes.join(' ')),
  );
}

function mapOf(fleet: PlannedFleet): Node[] {
  const { plan, options } = fleet;
  const { sites, homes, delays, tree, violations } = plan;
  const ids = [...new Set([...sites.keys(), ...homes.keys()])];
  const names = shortNames(ids.filter((id) => homes.size <= MAX_ALL_NAMED || sites.has(id)));
  const missing = new Set(violations.map(({ node }) => node));
  const nodes = ids.map(
    (id): DrawnNode => ({
      id,
      role: id === options.root ? 'root' : sites.has(id) ? 'site' : 'member',
      missesBound: missing.has(id),
      name: names.get(id),
      tooltip:
        printable(id) + (delays.has(id) ? `: ${formatNumber(delays.get(id) as number)}` : ''),
    }),
  );
  const served = [...homes].flatMap(([member, home]) =>
    member === home ? [] : [[home, member] as const],
  );
  const drawing: Drawing = { nodes, edges: tree?.edges ?? served };
  const { isMap, note } = canMap(fleet, drawing);
  if (note) say(note);
  if (!isMap)
    return [caption(note || 'For a map, give the nodes a latitude and a longitude with --nodes.')];
  return [
    element('div', { class: 'key' }, ...keyTo(drawing, 'serves a member', false)),
    ...responsive((width) => namedMaps(drawing, fleet, width)),
    caption(
      `Coastlines are from Natural Earth. ${ids.length > names.size ? 'The members are too many to name here, and are listed below. ' : ''}${note}`,
    ),
  ];
}

function curveOf({ curve: plans, plan, unit }: PlannedFleet, width: number): Element {
  const curve = [...plans].map(([count, { mean, worst }]) => ({ count, mean, worst }));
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
      ruleX([plan.relays.length], { stroke: COLOURS.faint, strokeDasharray: '3 3' }),
      line(points, { x: 'count', y: 'delay', stroke: 'name' }),
      dot(points, { x: 'count', y: 'delay', fill: 'name' }),
    ],
  });
}
