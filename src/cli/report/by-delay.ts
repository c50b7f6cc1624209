import type { Tree } from '../../trees/result/tree.js';
import { counted } from '../text.js';
import { type Drawing, edgeMarks, nodeMarks } from './drawing.js';
import { type Point, textWidth } from './labels.js';
import { ruleX, text } from './libraries.js';
import { chart, plainNumber } from './page.js';
import { COLOURS } from './style.js';

const ROW_HEIGHT = 16;
/** A forwarder stands at least this many pixels to the right of its parent, so that their children can be told apart. */
const LEAST_STEP = 9;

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
  const faulty = new Set(nodes.flatMap(({ id, missesBound }) => (missesBound ? id : [])));
  // A row's text stands beside the node `id`.
  const rows: { text: string; id: string }[] = [];
  const rowOf = new Map<string, number>();
  const pending = [tree.root];
  for (let id = pending.pop(); id !== undefined; id = pending.pop()) {
    rowOf.set(id, rows.push({ text: names.get(id) as string, id }) - 1);
    const children = tree.children(id).toSorted((a, b) => tree.delayTo(b) - tree.delayTo(a));
    const crowd = children.filter((child) => names.get(child) === undefined);
    if (crowd.length > 0) {
      const leaves = children.filter((child) => tree.children(child).length === 0);
      const late = leaves.filter((leaf) => faulty.has(leaf)).length;
      const count =
        counted(leaves.length, 'member') + (crowd.length < leaves.length ? ' in all' : '');
      rows.push({ text: late > 0 ? `${count}, ${late} late` : count, id: crowd[0] });
    }
    for (const child of children) {
      if (names.get(child) === undefined) rowOf.set(child, rows.length - 1);
      else pending.push(child);
    }
  }
  const named = rows.length <= maxRows ? rows : [];
  const limits = new Set(
    tree.violations.filter(({ bound }) => bound === 'delay').map(({ limit }) => limit),
  );
  const marginRight = 24 + named.reduce((most, row) => Math.max(most, textWidth(row.text)), 0);
  const fullWidth = Math.max(width, marginRight + 130);
  const step = named.length > 0 ? (LEAST_STEP * worst) / (fullWidth - marginRight) : 0;
  const xOf = new Map([[tree.root, 0]]);
  for (const [parent, child] of edges) {
    const least = (xOf.get(parent) as number) + (tree.children(child).length > 0 ? step : 0);
    xOf.set(child, Math.min(worst, Math.max(least, tree.delayTo(child))));
  }
  const place = (id: string): Point => [xOf.get(id) as number, rowOf.get(id) as number];
  return chart({
    width: fullWidth,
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
        x: ({ id }) => xOf.get(id),
        y: (_, row) => row,
        text: 'text',
        dx: 8,
        textAnchor: 'start',
        fill: COLOURS.ink,
        stroke: COLOURS.paper,
        strokeWidth: 2,
      }),
    ],
  });
}
