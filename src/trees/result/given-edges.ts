// From a user's edges to a problem's parents.
import { ArborcastError, show } from '../../errors.js';
import { ID, type NodeId, toId } from '../../ids.js';
import { ints } from '../../network/graph/arrays.js';
import { LIST } from '../../options.js';
import type { Parents, Problem } from '../problem/problem.js';
import { type Fault, faultsOf, inTreeOrder, type Structure } from './structure.js';
import type { Edge } from './tree.js';

/** Pairs of a parent and a child, in any order. With senders they may point either way. */
export type Edges = Iterable<readonly [parent: NodeId, child: NodeId] | readonly NodeId[]>;

interface Reading {
  /** Whose edges they are, for an error. */
  readonly owner: string;
  readonly tolerated: readonly Fault['kind'][];
  /** Whether an edge may point towards the root. */
  readonly mayTurn: boolean;
}

/** Throws `INVALID_TREE` at the first fault. */
export function parentsOf(
  problem: Problem,
  given: Edges,
  { owner, tolerated, mayTurn }: Reading,
): Parents {
  const { graph, root, terminals, senders } = problem;
  const places = new Map(graph.ids.map((id, v) => [id, v]));
  const placeOf = (id: string): number => places.get(id) as number;
  const structure: Structure = {
    root: graph.ids[root],
    terminals: new Set(Array.from(terminals, (v) => graph.ids[v])),
    hasSenders: senders !== undefined,
    isRelay: () => true,
    isLeaf: (id) => !problem.forwards(placeOf(id)),
    // The graph has no links between two leaves, but that a leaf forwards is the better reason.
    hasLink: (from, to) =>
      graph.arc(placeOf(from), placeOf(to)) >= 0 ||
      (from !== to && Math.min(placeOf(from), placeOf(to)) >= graph.forwarders),
  };
  const edges = inTreeOrder(structure.root, listEdges(given, owner), mayTurn);
  for (const edge of edges) {
    const stranger = edge.find((id) => !places.has(id));
    if (stranger !== undefined)
      throw treeError(owner, `${show(stranger)} is neither a member nor a permitted relay.`, edge);
  }
  for (const { text, edge, kind } of faultsOf(structure, edges)) {
    if (kind === 'unreached parent')
      throw treeError(
        owner,
        `No edges lead from the root to ${show(edge?.[0])}. Each must be [parent, child].`,
        edge,
      );
    if (!tolerated.includes(kind)) throw treeError(owner, text, edge);
  }
  const parents = ints(graph.size).fill(-1);
  parents[root] = root;
  for (const [parent, child] of edges) parents[placeOf(child)] = placeOf(parent);
  return parents;
}

function listEdges(given: Edges, owner: string): Edge[] {
  if (!LIST.accepts(given)) {
    // Nobody else will handle its rejection, which would end the process.
    if (given instanceof Promise) given.catch(() => {});
    const found = given instanceof Promise ? 'a promise' : show(given);
    throw treeError(owner, `They must be a list of [parent, child], not ${found}.`);
  }
  return Array.from(given, (edge, i) => {
    if (isEdge(edge)) return [toId(edge[0]), toId(edge[1])];
    throw treeError(owner, `That at index ${i} must be ${EDGE}, not ${showEdge(edge)}.`);
  });
}

export const EDGE = 'two ids, [parent, child]';

export function isEdge(value: unknown): boolean {
  return Array.isArray(value) && value.length === 2 && value.every(ID.accepts);
}

export function showEdge(value: unknown): string {
  return Array.isArray(value)
    ? `[${value
        .slice(0, 3)
        .map((id) => show(id))
        .join(', ')}]`
    : show(value);
}

function treeError(owner: string, cause: string, edge?: Edge): ArborcastError {
  const where = edge ? `, at the edge from ${show(edge[0])} to ${show(edge[1])}` : '';
  return new ArborcastError('INVALID_TREE', `The edges ${owner} are no tree${where}. ${cause}`);
}
