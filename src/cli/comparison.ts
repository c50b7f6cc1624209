import { ArborcastError, type ErrorCode } from '../errors.js';
import { algorithms } from '../trees/algorithms/registry.js';
import { type AlgorithmChoice, aimsAt } from '../trees/algorithms/solve.js';
import { buildTree } from '../trees/build.js';
import type { Tree } from '../trees/result/tree.js';
import { inFlags } from './flags.js';
import { type Input, withDegreeColumn } from './input.js';
import { describeThrown } from './plugins.js';
import { formatNumber } from './text.js';

/**
 * An algorithm's first run includes compiling it, and the next few get quicker as that goes on. So it runs again until
 * two runs in a row are no quicker than the best by this share, or until it has had its time.
 */
const SETTLED = { gain: 0.1, runs: 2, mostMs: 30 } as const;

/** The name of an algorithm or of a plugin, or `proveTree`. */
export type Builder = string;

export interface Built {
  readonly algorithm: Builder;
  readonly tree: Tree;
  readonly buildMs: number;
}

export type Result =
  | Built
  | {
      readonly algorithm: Builder;
      readonly error: { readonly code: ErrorCode; readonly message: string };
    };

/** Builds the group's tree with every algorithm and plugin. */
export function compare(input: Input): Result[] {
  // What SPT cannot build is wrong with the input, not with one algorithm.
  buildTree(input.network, optionsFor(input, 'spt'));
  return [
    ...algorithms.map((name) => run(input, name, name)),
    ...(input.plugins ?? []).map(({ name, algorithm }) => run(input, name, algorithm)),
  ];
}

/** An algorithm that has another aim than the one asked for takes part with its own. */
export function optionsFor({ options }: Input, algorithm: AlgorithmChoice) {
  const { minimize } = options;
  return {
    ...options,
    algorithm,
    minimize: minimize && aimsAt(algorithm, minimize) ? minimize : undefined,
  };
}

function run(input: Input, algorithm: Builder, choice: AlgorithmChoice): Result {
  const { network } = input;
  const request = optionsFor(input, choice);
  const deadline = performance.now() + SETTLED.mostMs;
  try {
    for (let buildMs = Infinity, steadyRuns = 0; ; ) {
      const start = performance.now();
      const tree = buildTree(network, request);
      const end = performance.now();
      steadyRuns = end - start > (1 - SETTLED.gain) * buildMs ? steadyRuns + 1 : 0;
      buildMs = Math.min(buildMs, end - start);
      if (steadyRuns === SETTLED.runs || end > deadline) return { algorithm, tree, buildMs };
    }
  } catch (error) {
    if (error instanceof ArborcastError)
      return {
        algorithm,
        error: { code: error.code, message: inFlags(withDegreeColumn(input, error.message)) },
      };
    const plugin = input.plugins?.find(({ name }) => name === algorithm);
    if (!plugin) throw error;
    const message = `It threw ${describeThrown(error, plugin.path)}. Every function that a plugin exports is run as an algorithm.`;
    return {
      algorithm,
      error: { code: 'INVALID_TREE', message },
    };
  }
}

export function resultRows(results: readonly Result[]): string[][] {
  const header = [
    'algorithm',
    'cost',
    'worst delay',
    'diameter',
    'degree',
    'hops',
    'relays',
    'missed bounds',
    'build ms',
  ];
  const rows = results.map((result) => {
    if ('error' in result) return [result.algorithm, `no result: ${result.error.message}`];
    const { cost, delay, diameter, degree, hops, relays } = result.tree.metrics;
    const figures = [cost, delay, diameter, degree, hops, relays].map(formatNumber);
    return [result.algorithm, ...figures, missedBounds(result.tree), result.buildMs.toFixed(3)];
  });
  return [header, ...rows];
}

function missedBounds(tree: Tree): string {
  const counts = (['delay', 'degree', 'hops'] as const).flatMap((kind) => {
    const count = tree.violations.filter(({ bound }) => bound === kind).length;
    return count > 0 ? [`${count} ${kind}`] : [];
  });
  return counts.join(', ') || 'none';
}
