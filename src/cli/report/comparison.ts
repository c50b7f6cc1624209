import type { Tree } from '../../trees/result/tree.js';
import type { Advice } from '../advice.js';
import { type Built, type Result, resultRows } from '../comparison.js';
import type { Input } from '../input.js';
import { describeMetrics, formatNames } from '../text.js';
import { byDelay } from './by-delay.js';
import { drawingOf } from './drawing.js';
import { onMap } from './on-map.js';
import { cards, element, page, responsive, section } from './page.js';
import { canMap } from './pictures.js';
import { table } from './table.js';
import { describeColours, namesOf, tradeOffs } from './trade-offs.js';
import { sourceSections, treeSections } from './tree.js';

const CARD = { width: 400, maxRows: 40 };

export function comparisonPage(input: Input, results: readonly Result[], advice: Advice): string {
  const built = results.filter((result) => 'tree' in result);
  const byShape = new Map<string, Built[]>();
  for (const result of built.toSorted(
    (a, b) => Number(b.tree === advice.tree) - Number(a.tree === advice.tree),
  )) {
    const shape = shapeOf(result.tree);
    byShape.set(shape, [...(byShape.get(shape) ?? []), result]);
  }
  const alike = [...byShape.values()];
  const members = new Set(input.options.members);
  const worst = Math.max(...built.map(({ tree }) => tree.metrics.delay));
  const pictures = alike.map((group): [string, Node, Node] => {
    const { tree } = group[0];
    const drawing = drawingOf(tree, members);
    const { isMap, note } = canMap(input, drawing);
    const picture =
      isMap && !note
        ? onMap(drawing, input.coordinates, CARD.width, false).pictures[0]
        : byDelay(tree, drawing, { ...CARD, worst, unit: input.unit });
    const relays = drawing.nodes.flatMap(({ id, role }) => (role === 'relay' ? id : []));
    const figures =
      describeMetrics(tree.metrics) + (relays.length > 0 ? `: ${formatNames(relays)}` : '');
    return [namesOf(group), element('p', {}, figures), picture];
  });
  return page(
    'Multicast trees compared',
    ...treeSections(advice.input, advice.tree, advice.headline, advice.reason),
    section(
      'Cost against delay',
      `Lower and further left is better. ${describeColours(alike)}`,
      ...responsive((width) => [tradeOffs(alike, input.unit, Math.min(560, width))]),
    ),
    section(
      'Metrics',
      "Cost is the sum over a tree's edges for one message, with any rent. Worst delay is from a sender to a member, and diameter between any two. Degree is the most neighbours of a node, and hops the most edges from a sender.",
      table(resultRows(results)),
    ),
    section(
      'Every tree',
      'Algorithms that built the same tree share a picture. The members are those of the first picture on this page.',
      cards(pictures),
    ),
    ...sourceSections(advice.input, advice.algorithm),
  );
}

function shapeOf({ edges }: Tree): string {
  return edges
    .map((edge) => JSON.stringify(edge))
    .sort()
    .join();
}
