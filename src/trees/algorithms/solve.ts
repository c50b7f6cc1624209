import { withRootAsLeaf } from '../problem/leaf-root.js';
import type { Problem, Solved } from '../problem/problem.js';
import { type Algorithm, type AlgorithmName, REGISTRY } from './registry.js';

/** Runs an algorithm. Only `auto` knows of senders: the others build from the root, as if that alone sent. */
export function solve(name: AlgorithmName, problem: Problem): Solved {
  const algorithm: Algorithm = REGISTRY[name];
  const posed = name === 'auto' ? problem : withRootAsLeaf(problem);
  const solved = algorithm.solve?.(posed) ?? { parents: algorithm.build(posed) };
  return problem.costsAsFromRoot ? solved : { parents: solved.parents };
}
