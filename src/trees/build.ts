import type { AbstractGraph } from 'graphology-types';
import { ID } from '../ids.js';
import { Network } from '../network/model/network.js';
import type { NetworkOptions } from '../network/model/values.js';
import { BOOLEAN, checkOptions, LIST, oneOf, type Rules, required } from '../options.js';
import {
  type Algorithm,
  type AlgorithmName,
  algorithms,
  DEFAULT_ALGORITHM,
  REGISTRY,
} from './algorithms/registry.js';
import { withLeastDegree } from './bounded/degree-limits.js';
import { CONSTRAINT_RULES, type Constraints, type Group } from './problem/options.js';
import type { Problem } from './problem/problem.js';
import { problemOf, withStretch } from './problem/request.js';
import { toTree } from './result/finish.js';
import type { Tree } from './result/tree.js';

export interface TreeOptions extends Group, Constraints, NetworkOptions {
  readonly algorithm?: AlgorithmName | undefined;
}

export const TREE_RULES: Rules<TreeOptions> = {
  root: required(ID),
  members: required(LIST),
  algorithm: oneOf(algorithms),
  relays: LIST,
  symmetric: BOOLEAN,
  ...CONSTRAINT_RULES,
};

/**
 * Builds a tree from the root to every member. A bound that is missed is listed in the tree's
 * `violations`; a member that cannot be reached at all is an `UNREACHABLE` error.
 */
export function buildTree(source: Network | AbstractGraph, options: TreeOptions): Tree {
  checkOptions('buildTree', options, TREE_RULES);
  const problem = requestedProblem(source, options);
  const algorithm: Algorithm = REGISTRY[options.algorithm ?? DEFAULT_ALGORITHM];
  try {
    const { parents, lowerBound } = algorithm.solve?.(problem) ?? {
      parents: algorithm.build(problem),
    };
    return toTree(problem, parents, lowerBound?.());
  } catch (error) {
    throw withLeastDegree(error, problem, algorithm === REGISTRY.auto);
  }
}

/** The problem that checked options pose. */
export function requestedProblem(source: Network | AbstractGraph, options: TreeOptions): Problem {
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const { algorithm, server } = options;
  const hasIdleServer = server !== undefined && algorithm !== 'sspt';
  if (hasIdleServer) network.indexOf(server, 'server');
  return withStretch(
    problemOf(network, hasIdleServer ? { ...options, server: undefined } : options),
    options.maxStretch,
  );
}
