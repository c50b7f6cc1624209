import { printable } from '../../errors.js';
import type { Tree } from '../../trees/tree.js';
import { type Advice, type Built, type Result, resultRows } from '../comparison.js';
import type { Input } from '../input.js';
import { describeMetrics } from '../text.js';
import { NODE_LEGEND } from './nodes.js';
import { cards, element, page, section, table } from './page.js';
import { painterFor } from './painter.js';
import { namesOf, tradeOffs } from './trade-offs.js';

export function comparisonPage(
  input: Input,
  results: readonly Result[],
  { best, reason }: Advice,
): string {
  const built = results.filter((result) => 'tree' in result);
  const byShape = new Map<string, Built[]>();
  for (const result of new Set([best, ...built])) {
    const shape = shapeOf(result.tree);
    byShape.set(shape, [...(byShape.get(shape) ?? []), result]);
  }
  const alike = [...byShape.values()];
  const { paint, caption } = painterFor(
    input,
    alike.map(([{ tree }]) => tree),
    400,
  );
  const pictures = alike.map((group): [string, Node, Node] => [
    namesOf(group),
    element('p', {}, describeMetrics(group[0].tree.metrics)),
    paint(group[0].tree),
  ]);
  return page(
    'Multicast trees compared',
    element('p', {}, input.notes.join(' ')),
    section(`Use ${best.algorithm}`, reason, element('pre', {}, codeFor(input, best))),
    section(
      'Cost against delay',
      'Lower and further left is better. The blue trees are the best trade-offs: no other is as cheap and as fast, and better in one. Red ones miss a bound.',
      tradeOffs(alike),
    ),
    section('The trees', `${NODE_LEGEND} ${caption}`, cards(pictures)),
    section(
      'Metrics',
      "Cost is the sum over a tree's edges. Worst delay is from the root to a member, and diameter between any two. Degree is the most neighbours of a node.",
      table(resultRows(results)),
    ),
  );
}

/** A program that builds the same tree. */
function codeFor({ path, reading, options }: Input, { algorithm }: Built): string {
  const literal = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
    return printable(JSON.stringify(value));
  };
  const fields = (record: object): string[] =>
    Object.entries(record).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}: ${literal(value)}`,
    );
  const how = fields(reading).length > 0 ? `, { ${fields(reading).join(', ')} }` : '';
  const [source, network] =
    path === undefined
      ? ["{ modelledCities } from 'arborcast/sim'", 'modelledCities()']
      : ["{ readNetwork } from 'arborcast/formats'", `await readNetwork(${literal(path)}${how})`];
  return [
    "import { buildTree } from 'arborcast';",
    `import ${source};`,
    '',
    `const network = ${network};`,
    'const tree = buildTree(network, {',
    ...fields({ algorithm, ...options }).map((field) => `  ${field},`),
    '});',
    'console.log(tree.edges); // [parent, child]',
  ].join('\n');
}

function shapeOf({ edges }: Tree): string {
  return edges
    .map((edge) => JSON.stringify(edge))
    .sort()
    .join();
}
