export { ArborcastError, type ErrorCode } from './errors.js';
export type { WeightAttributes } from './network/graphology.js';
export { Network } from './network/network.js';
export type { Link, LinkInput, NodeId } from './network/values.js';
export { buildTree, type TreeOptions } from './trees/build.js';
export { checkTree } from './trees/check.js';
export type { Objective } from './trees/options.js';
export { type AlgorithmName, algorithms } from './trees/registry.js';
export type { Edge, Metrics, Tree, Violation } from './trees/tree.js';
