import { Command } from 'commander';
import { ArborcastError, type ErrorCode } from '../errors.js';
import { buildTree } from '../trees/build.js';
import { type AlgorithmName, algorithms } from '../trees/registry.js';
import type { Tree } from '../trees/tree.js';
import { addFileFlags, addGroupFlags, type TreeFlags } from './flags.js';
import { type Input, loadInput } from './input.js';
import { formatNumber, formatTable } from './text.js';

/** Each algorithm is timed this many times, or for this long. */
const TIMED_RUNS = 200;
const TIMED_MS = 100;

type Result = { readonly algorithm: AlgorithmName } & (
  | { readonly tree: Tree; readonly buildMs: number }
  | { readonly error: { readonly code: ErrorCode; readonly message: string } }
);

export function compareCommand(): Command {
  const command = new Command('compare')
    .description('build a tree with every algorithm, and compare them')
    .argument('[file]', 'the network (default: 60 cities with modelled delays)')
    .option('--json', 'print JSON, with every tree');
  return addFileFlags(addGroupFlags(command)).action(
    async (path: string | undefined, flags: TreeFlags) => {
      const input = await loadInput(path, flags);
      // What SPT cannot build is wrong with the input, not with one algorithm.
      buildTree(input.network, { ...input.options, algorithm: 'spt' });
      const results = algorithms.map((algorithm) => run(input, algorithm));
      console.log(flags.json ? toJson(input, results) : toTable(results));
    },
  );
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

function toJson({ options: { root, members } }: Input, results: readonly Result[]): string {
  const rows = results.map((result) => {
    if ('error' in result) return result;
    const { metrics, violations, edges } = result.tree;
    return { algorithm: result.algorithm, metrics, violations, buildMs: result.buildMs, edges };
  });
  return JSON.stringify({ root, members, results: rows });
}

function toTable(results: readonly Result[]): string {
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
  return formatTable([header, ...rows]);
}

function missedBounds({ violations }: Tree): string {
  const counts = (['delay', 'degree'] as const).flatMap((kind) => {
    const count = violations.filter(({ bound }) => bound === kind).length;
    return count > 0 ? [`${count} ${kind}`] : [];
  });
  return counts.join(', ') || 'none';
}
