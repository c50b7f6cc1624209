// For trees that come from anywhere else.
import type { AbstractGraph } from 'graphology-types';
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { Network } from '../../network/model/network.js';
import { checkOptions, withArrays } from '../../options.js';
import { requestedProblem, TREE_RULES, type TreeOptions } from '../build.js';
import { leafTest, noRootError } from '../problem/request.js';
import { toTree } from './finish.js';
import { EDGE, type Edges, isEdge, parentsOf, showEdge } from './given-edges.js';
import { faultsOf, type Structure } from './structure.js';
import type { Tree } from './tree.js';

/** The tree that these edges form, with its metrics and its violations. Throws `INVALID_TREE` if they form none for the options. */
export function measureTree(
  source: Network | AbstractGraph,
  options: TreeOptions,
  edges: Edges,
): Tree {
  checkOptions('measureTree', options, TREE_RULES);
  const { problem, pairs } = requestedProblem(source, options);
  const reading = { owner: 'to measure', tolerated: [], mayTurn: options.senders !== undefined };
  return toTree(problem, parentsOf(problem, edges, reading), undefined, pairs);
}

/** Lists the ways in which edges fail to be a tree for these options; or, if they are one, the bounds that it misses. */
export function checkTree(
  source: Network | AbstractGraph,
  request: TreeOptions,
  given: { readonly root: NodeId; readonly edges: readonly (readonly [NodeId, NodeId])[] },
): string[] {
  checkOptions('checkTree', request, TREE_RULES);
  const options = withArrays(request);
  checkShape(given);
  const network = source instanceof Network ? source : Network.fromGraph(source);
  const edges = given.edges.map(([parent, child]) => [toId(parent), toId(child)] as const);
  const structure = structureOf(network, options, toId(given.root));
  const root = toId(options.root ?? given.root);
  const faults = Array.from(faultsOf(structure, edges), ({ text }) => text);
  if (structure.root !== root)
    faults.unshift(`The root is ${show(structure.root)}, not ${show(root)}.`);
  const { maxDelay, maxStretch, maxDegree, maxHops } = options;
  if (faults.length > 0 || (maxDelay ?? maxStretch ?? maxDegree ?? maxHops) === undefined)
    return faults;
  return measureTree(network, options, edges).violations.map(
    ({ node, bound, value, limit }) =>
      `${show(node)} misses its bound on ${bound}: it has ${value}, and the limit is ${limit}.`,
  );
}

function checkShape(given: { readonly edges: unknown } | undefined): void {
  const edges = given?.edges;
  if (!Array.isArray(edges))
    throw new ArborcastError(
      'INVALID_OPTION',
      'checkTree takes a tree as { root, edges }, whose edges are an array of [parent, child].',
    );
  const index = edges.findIndex((edge) => !isEdge(edge));
  if (index >= 0)
    throw new ArborcastError(
      'INVALID_OPTION',
      `The tree's edge at index ${index} must be ${EDGE}, not ${showEdge(edges[index])}.`,
    );
}

function structureOf(network: Network, options: TreeOptions, root: string): Structure {
  if (options.root === undefined && options.senders === undefined) throw noRootError();
  const rootIds = options.root === undefined ? [] : [toId(options.root)];
  const members = Array.from(options.members, toId);
  const { senders: named = rootIds } = options;
  const senders = named === 'all' ? [...rootIds, ...members] : Array.from(named, toId);
  const relays = new Set(Array.from(options.relays ?? network.nodes(), toId));
  if (options.algorithm === 'sspt') relays.add(toId(options.server ?? root));
  return {
    root,
    terminals: new Set([...rootIds, ...members, ...senders]),
    hasSenders: senders.some((id) => id !== (rootIds[0] ?? root)),
    isRelay: (id) => relays.has(id),
    isLeaf: leafTest(options.leaves),
    hasLink: (from, to) => network.hasNode(from) && network.hasNode(to) && !!network.link(from, to),
  };
}
