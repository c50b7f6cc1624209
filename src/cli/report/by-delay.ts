import type { Tree } from '../../trees/tree.js';
import { ruleX, text } from './libraries.js';
import { edgeMarks, nodeMarks, type Painter } from './nodes.js';
import { COLOURS, chart, label } from './page.js';

const ROW_HEIGHT = 14;
/** A larger tree is drawn in the same height, without names. */
const MAX_NAMED = 80;

/** Gives each node a row of its own, as far to the right as its delay from the root. */
export function byDelay(
  trees: readonly Tree[],
  members: ReadonlySet<string>,
  width: number,
): Painter {
  const worst = Math.max(...trees.map(({ metrics }) => metrics.delay)) || 1;
  const longestName = [...members].reduce((most, id) => Math.max(most, label(id).length), 2);
  return (tree) => {
    const ids: string[] = [];
    const pending = [tree.root];
    for (let id = pending.pop(); id !== undefined; id = pending.pop()) {
      ids.push(id);
      for (const child of tree.children(id).toSorted((a, b) => tree.delayTo(b) - tree.delayTo(a)))
        pending.push(child);
    }
    const rows = new Map(ids.map((id, row) => [id, row]));
    const place = (id: string): [number, number] => [tree.delayTo(id), rows.get(id) as number];
    const isNamed = ids.length <= MAX_NAMED;
    const limits = new Set(
      tree.violations.filter(({ bound }) => bound === 'delay').map(({ limit }) => limit),
    );
    return chart({
      width,
      height: 60 + ROW_HEIGHT * Math.min(ids.length, isNamed ? MAX_NAMED : 30),
      marginRight: isNamed ? 16 + 6.5 * longestName : 16,
      marginLeft: 16,
      marginTop: 8,
      marginBottom: 36,
      x: { domain: [0, worst], label: 'delay from the root', grid: true, ticks: width / 100 },
      y: { domain: [ids.length, -0.5], axis: null },
      r: { type: 'identity' },
      marks: [
        ruleX([...limits], { stroke: COLOURS.bad, strokeDasharray: '3 3' }),
        edgeMarks(tree, place, { curve: 'step-before' }),
        nodeMarks(tree, ids, members, place),
        text(isNamed ? ids : [], {
          x: (id) => place(id)[0],
          y: (id) => place(id)[1],
          text: (id) => label(id),
          dx: 8,
          textAnchor: 'start',
        }),
      ],
    });
  };
}
