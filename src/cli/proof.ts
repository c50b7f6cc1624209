import { ArborcastError } from '../errors.js';
import { type Proof, proveTree } from '../milp/index.js';
import type { TreeFlags } from './flags.js';
import type { Input } from './input.js';
import { formatNumber } from './text.js';

export interface TimedProof extends Proof {
  readonly ms: number;
}

/** Runs the proof, if the flags ask for one, with its progress on stderr. */
export async function prove(
  { network, options }: Input,
  flags: TreeFlags,
): Promise<TimedProof | undefined> {
  if (!flags.prove && flags.timeLimit !== undefined)
    throw new ArborcastError('INVALID_OPTION', '--time-limit is for --prove.');
  if (!flags.prove) return undefined;
  const start = performance.now();
  const proof = await proveTree(network, {
    ...options,
    timeLimitMs: flags.timeLimit && 1000 * flags.timeLimit,
    onProgress: ({ elapsedMs, cost, lowerBound }) => {
      const best =
        cost < Infinity
          ? `the best tree costs ${formatNumber(cost)}`
          : 'no tree within the bounds yet';
      console.error(
        `Proving, ${(elapsedMs / 1000).toFixed(0)} s: ${best}, and none can cost less than ${formatNumber(lowerBound)}.`,
      );
    },
  });
  return { ...proof, ms: performance.now() - start };
}

export function describeProof({ status, tree }: Proof): string {
  if (status === 'optimal') return 'Proven: no tree within the bounds costs less.';
  if (status === 'infeasible')
    return 'Proven: no tree meets all the bounds. The tree that is shown misses some.';
  return `The time ran out before a proof${tree ? '' : ', with no tree found within the bounds'}. Raise --time-limit.`;
}
