import { ArborcastError, type ErrorCode, show } from '../errors.js';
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

/** The best tree as `auto` ranks them: by degree limits, late members, lateness, and then the objective. */
export function advise(
  built: readonly Built[],
  options: Input['options'],
): { best: Built; reason: string } {
  const { minimize = 'cost' } = options;
  const fastest = (built.find(({ algorithm }) => algorithm === 'spt') as Built).tree;
  const rank = ({ algorithm, tree }: Built): number[] => [
    missed(tree, 'degree'),
    missed(tree, 'delay'),
    // Equal trees may differ in how their sums were rounded.
    ...[lateness(tree), tree.metrics[minimize], tree.metrics.cost].map(Math.fround),
    Number(algorithm !== DEFAULT_ALGORITHM),
  ];
  const [best] = built.toSorted(
    (a, b) =>
      rank(a)
        .map((value, i) => value - rank(b)[i])
        .find(Boolean) ?? 0,
  );
  const { cost, delay } = best.tree.metrics;
  const sentences = [
    verdict(best.tree, fastest, options),
    `It costs ${formatNumber(cost)} with a worst delay of ${formatNumber(delay)}; giving each member its fastest route costs ${formatNumber(fastest.metrics.cost)} with ${formatNumber(fastest.metrics.delay)}.`,
  ];
  if (
    boundsOf(options, fastest).length === 0 &&
    minimize === 'cost' &&
    delay > SLOW * fastest.metrics.delay
  )
    sentences.push(`For a game that may be too slow: bound it, as with --max-stretch ${SLOW}.`);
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
