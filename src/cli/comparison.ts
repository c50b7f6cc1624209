import { ArborcastError, type ErrorCode } from '../errors.js';
import { buildTree } from '../trees/build.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM } from '../trees/registry.js';
import type { Tree } from '../trees/tree.js';
import type { Input } from './input.js';
import { formatNumber } from './text.js';

/** Each algorithm is timed this many times, or for this long. */
const TIMED_RUNS = 200;
const TIMED_MS = 100;
/** A tree whose worst delay is more than this multiple of the least possible is worth a warning. */
const SLOW = 1.3;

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

/** The tree that misses the fewest bounds and then does best at the objective. The default wins a tie. */
export function advise(
  built: readonly Built[],
  options: Input['options'],
): { best: Built; reason: string } {
  const { minimize = 'cost', maxDelay, maxStretch } = options;
  const rank = ({ algorithm, tree }: Built): number[] => [
    missed(tree, 'degree'),
    missed(tree, 'delay'),
    // Equal trees may differ in how their sums were rounded.
    Math.fround(tree.metrics[minimize]),
    Math.fround(tree.metrics.cost),
    Number(algorithm !== DEFAULT_ALGORITHM),
  ];
  const [best] = built.toSorted(
    (a, b) =>
      rank(a)
        .map((value, i) => value - rank(b)[i])
        .find(Boolean) ?? 0,
  );
  const { metrics, violations } = best.tree;
  const fastest = (built.find(({ algorithm }) => algorithm === 'spt') as Built).tree.metrics;
  const aim = { cost: 'is cheaper', delay: 'is faster', diameter: 'has a smaller diameter' }[
    minimize
  ];
  const isBounded = maxDelay !== undefined || maxStretch !== undefined;
  const within = isBounded || options.maxDegree !== undefined ? ' within the bounds' : '';
  const sentences = [
    violations.length > 0
      ? 'No tree here meets the bounds, and none misses fewer.'
      : `No tree here ${aim}${within}.`,
    `It costs ${formatNumber(metrics.cost)} with a worst delay of ${formatNumber(metrics.delay)}; giving each member its fastest route costs ${formatNumber(fastest.cost)} with ${formatNumber(fastest.delay)}.`,
  ];
  if (!isBounded && metrics.delay > SLOW * fastest.delay)
    sentences.push(`For a game that may be too slow: bound it, as with --max-stretch ${SLOW}.`);
  return { best, reason: sentences.join(' ') };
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
    if ('error' in result) return [result.algorithm, result.error.message];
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
