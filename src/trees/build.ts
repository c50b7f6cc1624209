import type { AbstractGraph } from 'graphology-types';
import { ArborcastError } from '../errors.js';
import { ID } from '../ids.js';
import { Network } from '../network/model/network.js';
import type { NetworkOptions } from '../network/model/values.js';
import { BOOLEAN, checkOptions, LIST, type Rules, required, withArrays } from '../options.js';
import { DEFAULT_ALGORITHM, REGISTRY } from './algorithms/registry.js';
import { ALGORITHM, type AlgorithmChoice, checkObjective, solve } from './algorithms/solve.js';
import { withLeastDegree } from './bounded/degree-limits.js';
import { CONSTRAINT_RULES, type Constraints, type Participants } from './problem/options.js';
import type { PairTerms } from './problem/pair-routes.js';
import type { Problem } from './problem/problem.js';
import { castOf, pairsOf, problemOf, withStretch } from './problem/request.js';
import { toTree } from './result/finish.js';
import type { Tree } from './result/tree.js';

export interface TreeOptions extends Participants, Constraints, NetworkOptions {
  readonly algorithm?: AlgorithmChoice | undefined;
}

export const TREE_RULES: Rules<TreeOptions> = {
  root: ID,
  members: required(LIST),
  algorithm: ALGORITHM,
  relays: LIST,
  symmetric: BOOLEAN,
  ...CONSTRAINT_RULES,
};

/**
 * Builds a tree on which the senders, by default the root alone, reach every member. A bound that is missed is listed in the tree's
 * `violations`; a member that cannot be reached at all is an `UNREACHABLE` error.
 */
export function buildTree(source: Network | AbstractGraph, options: TreeOptions): Tree {
  checkOptions('buildTree', options, TREE_RULES);
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const { problem, pairs } = requestedProblem(network, options);
  const { algorithm = DEFAULT_ALGORITHM } = options;
  checkObjective(algorithm, options.minimize);
  try {
    const { parents, lowerBound } = solve(algorithm, problem);
    return toTree(problem, parents, lowerBound?.(), pairs);
  } catch (error) {
    throw withLeastDegree(
      withLeftOutLinks(error, network, problem, algorithm),
      problem,
      algorithm === 'auto',
    );
  }
}

/** If a member is out of reach: an error that also says whether links that exist in one direction only were left out. */
function withLeftOutLinks(
  error: unknown,
  network: Network,
  problem: Problem,
  algorithm: AlgorithmChoice,
): unknown {
  const isUnreachable = error instanceof ArborcastError && error.code === 'UNREACHABLE';
  const user = problem.senders
    ? 'A tree with senders'
    : typeof algorithm === 'string' && REGISTRY[algorithm].choosesBy === 'mean' && algorithm;
  if (!isUnreachable || !user || !network.adjacency.isDirected) return error;
  const remedy = problem.senders ? '' : ' Or use the algorithm auto.';
  return new ArborcastError(
    error.code,
    `${user} uses only links that exist in both directions. ${error.message.replace('No route', 'No such route')}${remedy}`,
  );
}

/** The problem that checked options pose, and its pairs if it has senders. */
export function requestedProblem(
  source: Network | AbstractGraph,
  options: TreeOptions,
): { problem: Problem; pairs: (() => PairTerms) | undefined } {
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const { algorithm, server } = options;
  const hasIdleServer = server !== undefined && algorithm !== 'sspt';
  if (hasIdleServer) network.indexOf(server, 'server');
  const posed = problemOf(
    network,
    castOf(withArrays(hasIdleServer ? { ...options, server: undefined } : options)),
  );
  const pairs = posed.senders && (() => pairsOf(posed, network, options.symmetric));
  return { problem: withStretch(posed, options.maxStretch, pairs), pairs };
}
