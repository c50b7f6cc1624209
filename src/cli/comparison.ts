import { ArborcastError, type ErrorCode, show } from '../errors.js';
import { DEFAULT_STRETCH } from '../groups/options.js';
import { isBetter, type Score } from '../trees/bounded/goal.js';
import { buildTree } from '../trees/build.js';
import { type AlgorithmName, algorithms } from '../trees/registry.js';
import type { Tree } from '../trees/tree.js';
import type { Input } from './input.js';
import { formatNumber } from './text.js';

/** Each algorithm is timed this many times, or for this long. */
const TIMED_RUNS = 200;
const TIMED_MS = 100;

export interface Built {
  readonly algorithm: AlgorithmName;
  readonly tree: Tree;
  readonly buildMs: number;
}

export type Result =
  | Built
  | {
      readonly algorithm: AlgorithmName;
      readonly error: { readonly code: ErrorCode; readonly message: string };
    };

/** Builds the group's tree with every algorithm. */
export function compare(input: Input): Result[] {
  // What SPT cannot build is wrong with the input, not with one algorithm.
  buildTree(input.network, { ...input.options, algorithm: 'spt' });
  return algorithms.map((algorithm) => run(input, algorithm));
}

export interface Advice {
  readonly best: Built;
  readonly reason: string;
}

/** The best tree as `auto` ranks them. Of equals the first listed wins, and that is `auto` itself. */
export function advise(results: readonly Result[], options: Input['options']): Advice {
  const { minimize = 'cost' } = options;
  const built = results.filter((result) => 'tree' in result);
  const fastest = (built.find(({ algorithm }) => algorithm === 'spt') as Built).tree;
  const score = ({ tree }: Built): Score => ({
    overload: missed(tree, 'degree'),
    late: missed(tree, 'delay'),
    lateness: lateness(tree),
    objective: tree.metrics[minimize],
    cost: tree.metrics.cost,
  });
  const best = built.reduce((a, b) => (isBetter(score(b), score(a)) ? b : a));
  const { cost, delay } = best.tree.metrics;
  const sentences = [
    verdict(best.tree, fastest, options),
    `It costs ${formatNumber(cost)} with a worst delay of ${formatNumber(delay)}; giving each member its fastest route costs ${formatNumber(fastest.metrics.cost)} with ${formatNumber(fastest.metrics.delay)}.`,
  ];
  if (
    boundsOf(options, fastest).length === 0 &&
    minimize === 'cost' &&
    delay > DEFAULT_STRETCH * fastest.metrics.delay
  )
    sentences.push(
      `For a game that may be too slow: bound it, as with --max-stretch ${DEFAULT_STRETCH}.`,
    );
  return { best, reason: sentences.join(' ') };
}

function verdict(best: Tree, fastest: Tree, options: Input['options']): string {
  const bounds = boundsOf(options, fastest).join(' and ');
  if (best.violations.length === 0) {
    const aim = { cost: 'is cheaper', delay: 'is faster', diameter: 'has a smaller diameter' };
    return `No tree here ${bounds && `with ${bounds} `}${aim[options.minimize ?? 'cost']}.`;
  }
  const hopeless = fastest.violations.find(({ bound }) => bound === 'delay');
  const cause = hopeless
    ? `: the fastest route to ${show(hopeless.node)} takes ${formatNumber(hopeless.value)}`
    : '';
  return `No tree here has ${bounds}${cause}. This one comes nearest, by degree first and then by late members.`;
}

function boundsOf(
  { maxDelay = Infinity, maxStretch, maxDegree }: Input['options'],
  fastest: Tree,
): string[] {
  const limit = Math.min(
    maxDelay,
    maxStretch === undefined ? Infinity : maxStretch * fastest.metrics.delay,
  );
  return [
    ...(limit < Infinity ? [`a worst delay of at most ${formatNumber(limit)}`] : []),
    ...(maxDegree === undefined ? [] : [`at most ${maxDegree} neighbours to a node`]),
  ];
}

function lateness({ violations }: Tree): number {
  return violations.reduce(
    (sum, { bound, value, limit }) => sum + (bound === 'delay' ? value - limit : 0),
    0,
  );
}

function missed({ violations }: Tree, kind: 'delay' | 'degree'): number {
  return violations.filter(({ bound }) => bound === kind).length;
}

function run({ network, options }: Input, algorithm: AlgorithmName): Result {
  const request = { ...options, algorithm };
  const times: number[] = [];
  const deadline = performance.now() + TIMED_MS;
  try {
    for (;;) {
      const start = performance.now();
      const tree = buildTree(network, request);
      const end = performance.now();
      if (times.push(end - start) < TIMED_RUNS && end < deadline) continue;
      return { algorithm, tree, buildMs: times.sort((a, b) => a - b)[(times.length - 1) >> 1] };
    }
  } catch (error) {
    if (!(error instanceof ArborcastError)) throw error;
    return { algorithm, error: { code: error.code, message: error.message } };
  }
}

export function resultRows(results: readonly Result[]): string[][] {
  const header = [
    'algorithm',
    'cost',
    'worst delay',
    'diameter',
    'degree',
    'relays',
    'missed bounds',
    'build ms',
  ];
  const rows = results.map((result) => {
    if ('error' in result) return [result.algorithm, `no result: ${result.error.message}`];
    const { cost, delay, diameter, degree, relays } = result.tree.metrics;
    const figures = [cost, delay, diameter, degree, relays].map(formatNumber);
    return [result.algorithm, ...figures, missedBounds(result.tree), result.buildMs.toFixed(3)];
  });
  return [header, ...rows];
}

function missedBounds(tree: Tree): string {
  const counts = (['delay', 'degree'] as const).flatMap((kind) => {
    const count = missed(tree, kind);
    return count > 0 ? [`${count} ${kind}`] : [];
  });
  return counts.join(', ') || 'none';
}
