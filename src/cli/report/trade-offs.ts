import type { Built } from '../comparison.js';
import { dot, line } from './libraries.js';
import { nameMarks, type Point } from './names.js';
import { COLOURS, chart } from './page.js';

const FRAME = {
  width: 480,
  height: 340,
  marginLeft: 52,
  marginRight: 16,
  marginTop: 28,
  marginBottom: 36,
};

const x = ([{ tree }]: readonly Built[]): number => Math.fround(tree.metrics.delay);
const y = ([{ tree }]: readonly Built[]): number => Math.fround(tree.metrics.cost);
const isValid = ([{ tree }]: readonly Built[]): boolean => tree.violations.length === 0;

/** Cost against delay, with a point for each group of algorithms that built the same tree. The first is named first. */
export function tradeOffs(groups: readonly (readonly Built[])[]): Element {
  const rivals = groups.some(isValid) ? groups.filter(isValid) : groups;
  const front = rivals
    .filter(
      (a) => !rivals.some((b) => x(b) <= x(a) && y(b) <= y(a) && (x(b) < x(a) || y(b) < y(a))),
    )
    .sort((a, b) => x(a) - x(b));
  const colour = (group: readonly Built[]): string => {
    if (!isValid(group)) return COLOURS.bad;
    return front.includes(group) ? COLOURS.edge : COLOURS.faint;
  };
  const [across, up] = [x, y].map((axis) => {
    const [least, most] = [Math.min(...groups.map(axis)), Math.max(...groups.map(axis))];
    const room = 0.15 * (most - least || most || 1);
    return [Math.max(0, least - room), most + room];
  });
  const frame = {
    ...FRAME,
    grid: true,
    x: { label: 'worst delay', domain: across, ticks: 6 },
    y: { label: 'cost', domain: up, ticks: 6 },
  };
  const empty = chart(frame);
  const [toX, toY] = (['x', 'y'] as const).map(
    (axis) => empty.scale(axis)?.apply as (value: number) => number,
  );
  const names = groups.map((group) => ({
    name: group.length > 2 ? `${group[0].algorithm} and ${group.length - 1} more` : namesOf(group),
    at: [x(group), y(group)] as Point,
    pixel: [toX(x(group)), toY(y(group))] as Point,
  }));
  return chart({
    ...frame,
    marks: [
      line(front, { x, y, stroke: COLOURS.edge, strokeOpacity: 0.4 }),
      dot(groups.toReversed(), { x, y, r: 5, fill: colour, stroke: 'white', title: namesOf }),
      nameMarks(names, FRAME.marginLeft, FRAME.width),
    ],
  });
}

export function namesOf(group: readonly Built[]): string {
  return group.map(({ algorithm }) => algorithm).join(', ');
}
