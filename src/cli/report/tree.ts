import { printable } from '../../errors.js';
import type { Tree } from '../../trees/result/tree.js';
import { describeBounds } from '../advice.js';
import type { Builder } from '../comparison.js';
import { describeGap, forwarderRows, forwardersOf } from '../findings.js';
import type { Input } from '../input.js';
import { counted, describeMetrics, formatApart, formatNumber } from '../text.js';
import { codeFor } from './code.js';
import { caption, element, page, responsive, section } from './page.js';
import { TreePictures } from './pictures.js';
import { foldedTable, table } from './table.js';

export function treePage(
  input: Input,
  tree: Tree,
  builder: Builder,
  findings: readonly string[],
): string {
  const gap = describeGap(tree);
  const bounds = describeBounds(input);
  const reason = [
    bounds ? `The bounds are ${bounds}.` : 'No bound was set.',
    ...(gap ? [`Its cost is ${gap}.`] : []),
    ...findings,
  ].join(' ');
  return page(
    'A multicast tree',
    ...treeSections(
      input,
      tree,
      builder === 'proveTree'
        ? 'The best tree that the solver found'
        : `The tree that ${builder} built`,
      reason,
    ),
    ...sourceSections(input, builder),
  );
}

/** The tree in figures and pictures, then who forwards, who misses a bound, and every node. */
export function treeSections(input: Input, tree: Tree, headline: string, reason: string): Node[] {
  const drawn = new TreePictures(input, tree);
  const missed = tree.violations
    .toSorted((a, b) => a.bound.localeCompare(b.bound) || b.value - b.limit - (a.value - a.limit))
    .map(({ node, bound, value, limit }) => [
      printable(node),
      printable(tree.parent(node) ?? '-'),
      bound,
      ...formatApart(value, limit),
    ]);
  const answer = section(
    headline,
    reason,
    element('p', {}, element('strong', {}, describeMetrics(tree.metrics))),
    ...describeMisses(tree).map((sentence) => element('p', {}, sentence)),
    element('div', { class: 'key' }, ...drawn.key()),
    ...responsive((width) => drawn.maps(width)),
    ...(drawn.isMap
      ? [
          caption(
            'Coastlines are from Natural Earth. A thin grey line leads from a dot to its name.',
          ),
        ]
      : []),
    ...responsive((width) => [drawn.diagram(width)]),
    caption(
      `Each node stands as far right as its delay from the root, below the node that sends to it. A forwarder very near its parent is set a little further right. ${input.options.senders ? 'The figures and the bounds are for the paths from all senders, which may be longer than those drawn. ' : ''}${drawn.note}`,
    ),
  );
  const everyNode = tree.edges.map(([parent, child]) => [
    printable(child),
    printable(parent),
    formatNumber(tree.delayTo(child)),
  ]);
  return [
    answer,
    section(
      'Forwarders',
      "A forwarder sends one copy of each of the root's updates to each of its children, and serves all the members below it. If it fails, they and any others whose senders lie behind it are cut off until the tree is repaired. The table gives the whole tree's cost, worst delay and missed bounds after that, and the members that it must leave out. The repair rents nothing new.",
      ...foldedTable(forwarderRows(forwardersOf(input, tree)), 2, 1),
    ),
    section(
      'Missed bounds',
      missed.length > 0
        ? `The tree misses ${counted(missed.length, 'bound')}, the worst first.`
        : 'The tree misses none.',
      ...(missed.length > 0
        ? foldedTable([['node', 'parent', 'bound', 'value', 'limit'], ...missed], 3)
        : []),
    ),
    element(
      'details',
      {},
      element('summary', {}, 'Every node and its parent'),
      table([['node', 'parent', 'delay from the root'], ...everyNode], 2),
    ),
  ];
}

/** A sentence for each kind of bound that the tree misses. */
function describeMisses({ violations }: Tree): string[] {
  return (['degree', 'delay', 'hops'] as const).flatMap((kind) => {
    const missed = violations.filter(({ bound }) => bound === kind);
    if (missed.length === 0) return [];
    const { node, value, limit } = missed.reduce((a, b) =>
      b.value - b.limit > a.value - a.limit ? b : a,
    );
    return `The bound on ${kind} is missed at ${counted(missed.length, 'node')}, by most at ${printable(node)}: ${formatApart(value, limit).join(' against ')}.`;
  });
}

export function sourceSections(input: Input, builder: Builder): Node[] {
  return [
    section(
      'The code',
      'Save this in a file whose name ends in .mjs, and run it with node.',
      element('pre', {}, codeFor(input, builder)),
    ),
    section('What was read', input.notes.join(' ')),
  ];
}
