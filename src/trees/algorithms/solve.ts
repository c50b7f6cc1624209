import { ArborcastError } from '../../errors.js';
import { oneOf, orFunction } from '../../options.js';
import { checkReached } from '../problem/errors.js';
import { withRootAsLeaf } from '../problem/leaf-root.js';
import type { Objective } from '../problem/options.js';
import type { Problem, Solved } from '../problem/problem.js';
import { runCustom, type TreeAlgorithm } from './custom.js';
import { type Algorithm, type AlgorithmName, algorithms, REGISTRY } from './registry.js';

/** One of the library's, or the user's own. */
export type AlgorithmChoice = AlgorithmName | TreeAlgorithm;

export const ALGORITHM = orFunction(oneOf(algorithms));

/**
 * Runs an algorithm. Of the library's, only `auto` knows of senders: the others build from the root, as if that alone sent.
 * With `mayFallShort`, the user's own may leave members out.
 */
export function solve(choice: AlgorithmChoice, problem: Problem, mayFallShort = false): Solved {
  if (typeof choice === 'function') {
    checkReached(problem, problem.paths.fastest.previous);
    return { parents: runCustom(choice, problem, mayFallShort) };
  }
  const algorithm: Algorithm = REGISTRY[choice];
  const posed = choice === 'auto' ? problem : withRootAsLeaf(problem);
  const solved = algorithm.solve?.(posed) ?? { parents: algorithm.build(posed) };
  return problem.costsAsFromRoot ? solved : { parents: solved.parents };
}

/** Whether an algorithm aims at an objective. The user's own is told it, and trusted to. */
export function aimsAt(choice: AlgorithmChoice, objective: Objective): boolean {
  return typeof choice === 'function' || (REGISTRY[choice] as Algorithm).aims.includes(objective);
}

/** Refuses an objective that the algorithm would ignore. `remedy` is another way out. */
export function checkObjective(
  choice: AlgorithmChoice,
  minimize: Objective | undefined,
  remedy = '',
): void {
  if (minimize === undefined || aimsAt(choice, minimize)) return;
  throw new ArborcastError(
    'INVALID_OPTION',
    `${choice} does not aim at the least ${minimize}. Leave out \`minimize\`, or use the algorithm auto${remedy}.`,
  );
}
