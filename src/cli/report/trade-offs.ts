import type { Built } from '../comparison.js';
import { addLabels, type Point } from './labels.js';
import { dot, line } from './libraries.js';
import { axisMargin, chart, plainNumber } from './page.js';
import { COLOURS } from './style.js';

const FRAME = {
  height: 360,
  marginRight: 36,
  marginTop: 28,
  marginBottom: 42,
};

const x = ([{ tree }]: readonly Built[]): number => Math.fround(tree.metrics.delay);
const y = ([{ tree }]: readonly Built[]): number => Math.fround(tree.metrics.cost);
const isValid = ([{ tree }]: readonly Built[]): boolean => tree.violations.length === 0;

/** Cost against delay, with a point for each group of algorithms that built the same tree. The first is named first. */
export function tradeOffs(
  groups: readonly (readonly Built[])[],
  unit: string | undefined,
  width: number,
): Element {
  const front = bestTradeOffs(groups);
  const colour = (group: readonly Built[]): string => {
    if (!isValid(group)) return COLOURS.bad;
    return front.includes(group) ? COLOURS.edge : COLOURS.faint;
  };
  const [across, up] = [x, y].map((axis) => {
    const [least, most] = [Math.min(...groups.map(axis)), Math.max(...groups.map(axis))];
    const room = 0.15 * (most - least || most || 1);
    return [Math.max(0, least - room), most + room];
  });
  const marginLeft = axisMargin(up[1]);
  const plot = chart({
    ...FRAME,
    width,
    marginLeft,
    grid: true,
    x: {
      label: `worst delay${unit ? `, ${unit}` : ''}`,
      domain: across,
      ticks: width / 110,
      tickFormat: plainNumber,
    },
    y: { label: 'cost', domain: up, ticks: 6, tickFormat: plainNumber },
    marks: [
      line(front, { x, y, stroke: COLOURS.edge, strokeOpacity: 0.4 }),
      dot(groups.toReversed(), { x, y, r: 5, fill: colour, stroke: COLOURS.paper, title: namesOf }),
    ],
  });
  const labels = groups.map((group) => ({
    text: group.length > 2 ? `${group[0].algorithm} and ${group.length - 1} more` : namesOf(group),
    at: [plot.scale('x')?.apply(x(group)), plot.scale('y')?.apply(y(group))] as Point,
  }));
  const frame = {
    left: marginLeft,
    top: FRAME.marginTop,
    right: width,
    bottom: FRAME.height - FRAME.marginBottom,
  };
  addLabels(
    plot,
    labels,
    labels.map(({ at }) => at),
    frame,
  );
  return plot;
}

/** The trees within their bounds that no other such tree beats in cost or delay without losing in the other, the fastest first. */
function bestTradeOffs(groups: readonly (readonly Built[])[]): (readonly Built[])[] {
  const rivals = groups.filter(isValid);
  return rivals
    .filter(
      (a) => !rivals.some((b) => x(b) <= x(a) && y(b) <= y(a) && (x(b) < x(a) || y(b) < y(a))),
    )
    .sort((a, b) => x(a) - x(b));
}

/** What the colours mean that the chart has. */
export function describeColours(groups: readonly (readonly Built[])[]): string {
  const valid = groups.filter(isValid).length;
  if (valid === 0) return 'Every tree is red, since each misses a bound.';
  return [
    'The blue trees are the best trade-offs within the bounds: no other is as cheap and as fast, and better in one.',
    ...(valid > bestTradeOffs(groups).length ? ['Grey ones are beaten.'] : []),
    ...(valid < groups.length ? ['Red ones miss a bound.'] : []),
  ].join(' ');
}

export function namesOf(group: readonly Built[]): string {
  return group.map(({ algorithm }) => algorithm).join(', ');
}
