import type { AbstractGraph } from 'graphology-types';
import { ID } from '../ids.js';
import { Network } from '../network/network.js';
import { checkOptions, LIST, oneOf, type Rules, required } from '../options.js';
import { toTree } from './finish.js';
import { CONSTRAINT_RULES, type Constraints, type Group } from './options.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM, REGISTRY } from './registry.js';
import { problemOf, withStretch } from './request.js';
import type { Tree } from './tree.js';

export interface TreeOptions extends Group, Constraints {
  readonly algorithm?: AlgorithmName | undefined;
}

export const TREE_RULES: Rules<TreeOptions> = {
  root: required(ID),
  members: required(LIST),
  algorithm: oneOf(algorithms),
  relays: LIST,
  ...CONSTRAINT_RULES,
};

/**
 * Builds a tree from the root to every member. A bound that is missed is listed in the tree's
 * `violations`; a member that cannot be reached at all is an `UNREACHABLE` error.
 */
export function buildTree(source: Network | AbstractGraph, options: TreeOptions): Tree {
  checkOptions('buildTree', options, TREE_RULES);
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const { algorithm = DEFAULT_ALGORITHM, server } = options;
  const hasIdleServer = server !== undefined && algorithm !== 'sspt';
  if (hasIdleServer) network.indexOf(server, 'server');
  const problem = withStretch(
    problemOf(network, hasIdleServer ? { ...options, server: undefined } : options),
    options.maxStretch,
  );
  return toTree(problem, REGISTRY[algorithm].build(problem));
}
