import type { Tree } from '../../trees/result/tree.js';
import { counted } from '../text.js';
import { type Drawing, edgeMarks, nodeMarks } from './drawing.js';
import { type Point, textWidth } from './labels.js';
import { ruleX, text } from './libraries.js';
import { COLOURS, chart, plainNumber } from './page.js';

const ROW_HEIGHT = 16;

export interface DelayScale {
  readonly width: number;
  /** The delay at the right edge. */
  readonly worst: number;
  readonly unit: string | undefined;
  /** A tree with more rows is drawn small, without names. */
  readonly maxRows: number;
}

/** Gives each named node a row, and sets it as far right as its delay from the root. A parent's nameless children share a row. */
export function byDelay(
  tree: Tree,
  { nodes, edges }: Drawing,
  { width, worst, unit, maxRows }: DelayScale,
): Element {
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const rows: { text: string; delay: number }[] = [];
  const rowOf = new Map<string, number>();
  const pending = [tree.root];
  for (let id = pending.pop(); id !== undefined; id = pending.pop()) {
    rowOf.set(id, rows.push({ text: names.get(id) as string, delay: tree.delayTo(id) }) - 1);
    const children = tree.children(id).toSorted((a, b) => tree.delayTo(b) - tree.delayTo(a));
    const crowd = children.filter((child) => names.get(child) === undefined);
    if (crowd.length > 0)
      rows.push({ text: counted(crowd.length, 'member'), delay: tree.delayTo(crowd[0]) });
    for (const child of children) {
      if (names.get(child) === undefined) rowOf.set(child, rows.length - 1);
      else pending.push(child);
    }
  }
  const place = (id: string): Point => [tree.delayTo(id), rowOf.get(id) as number];
  const named = rows.length <= maxRows ? rows : [];
  const limits = new Set(
    tree.violations.filter(({ bound }) => bound === 'delay').map(({ limit }) => limit),
  );
  const marginRight = 24 + named.reduce((most, row) => Math.max(most, textWidth(row.text)), 0);
  return chart({
    width: Math.max(width, marginRight + 160),
    height: 52 + ROW_HEIGHT * (named.length || 24),
    marginRight,
    marginLeft: 16,
    marginTop: 8,
    marginBottom: 36,
    x: {
      domain: [0, worst || 1],
      label: `delay from the root${unit ? `, ${unit}` : ''}`,
      grid: true,
      ticks: Math.max(1, (width - marginRight) / 110),
      tickFormat: plainNumber,
    },
    y: { domain: [rows.length, -0.5], axis: null },
    r: { type: 'identity' },
    marks: [
      ruleX(
        [...limits].filter((limit) => limit >= 0),
        { stroke: COLOURS.bad, strokeDasharray: '3 3' },
      ),
      edgeMarks(edges, place, { curve: 'step-before' }),
      nodeMarks(nodes, place),
      text(named, {
        x: 'delay',
        y: (_, row) => row,
        text: 'text',
        dx: 8,
        textAnchor: 'start',
        fill: COLOURS.ink,
        stroke: 'white',
        strokeWidth: 2,
      }),
    ],
  });
}
