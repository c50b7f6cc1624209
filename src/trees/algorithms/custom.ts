// Algorithms that users write, which see a problem by ids.
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import type { Link } from '../../network/model/values.js';
import type { Objective } from '../problem/options.js';
import type { Parents, Problem } from '../problem/problem.js';
import { type Edges, parentsOf } from '../result/given-edges.js';

/** What an algorithm is asked for. It has only the nodes that the tree may use. */
export interface TreeRequest {
  readonly root: string;
  /** The nodes other than the root that the tree must reach, senders included. */
  readonly members: readonly string[];
  /** The other nodes. They may all forward. */
  readonly relays: readonly string[];
  /** The root alone, unless the option `senders` names others. */
  readonly senders: readonly string[];
  readonly maxHops: number;
  readonly minimize: Objective;
  readonly effort: number;
  readonly seed: number;
  /** The weights from one node to another, without rent and hop delay; undefined if that can be no edge. */
  link(from: NodeId, to: NodeId): Link | undefined;
  /** The nodes to which `link` leads from this one. */
  neighbours(id: NodeId): string[];
  /** False for a leaf. */
  canForward(id: NodeId): boolean;
  /** A member's bound, with the stretch worked in. Infinity if there is none, as for a relay. */
  maxDelay(id: NodeId): number;
  /** The most neighbours, the parent included. It is 1 for a leaf. */
  maxDegree(id: NodeId): number;
  rent(id: NodeId): number;
  hopDelay(id: NodeId): number;
}

/** Branches that lead to no member are dropped. */
export type TreeAlgorithm = (request: TreeRequest) => Edges;

/** With `mayFallShort`, it is no fault to leave a member out. */
export function runCustom(
  algorithm: TreeAlgorithm,
  problem: Problem,
  mayFallShort: boolean,
): Parents {
  // A function that is written in the options takes the option's name.
  const isNamed = algorithm.name !== '' && algorithm.name !== 'algorithm';
  return parentsOf(problem, algorithm(requestOf(problem)), {
    owner: isNamed ? `of the algorithm ${show(algorithm.name)}` : 'of the algorithm',
    tolerated: mayFallShort ? ['idle relay', 'missing member'] : ['idle relay'],
    mayTurn: problem.senders !== undefined,
  });
}

function requestOf(problem: Problem): TreeRequest {
  const { graph, root, isTerminal, senders, charges, maxHops, minimize, effort, seed } = problem;
  const { ids, start, to } = graph;
  const links = charges?.links ?? graph;
  const places = new Map(ids.map((id, v) => [id, v]));
  const placeOf = (id: NodeId): number => {
    const place = places.get(toId(id));
    if (place !== undefined) return place;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The node ${show(toId(id))} is not in this request. Use its root, members and relays.`,
    );
  };
  const idsWhere = (test: (v: number) => unknown): readonly string[] =>
    ids.filter((_, v) => test(v));
  const isEdge = (u: number, v: number): boolean => u < graph.forwarders && graph.arc(u, v) >= 0;
  const receivers = new Set(problem.receivers);
  return Object.freeze({
    root: ids[root],
    members: idsWhere((v) => isTerminal[v] && v !== root),
    relays: idsWhere((v) => !isTerminal[v] && v < graph.forwarders),
    senders: idsWhere((v) => (senders ? senders.sends[v] : v === root)),
    maxHops,
    minimize,
    effort,
    seed,
    link(from, target) {
      const [u, v] = [placeOf(from), placeOf(target)];
      const arc = isEdge(u, v) ? links.arc(u, v) : -1;
      return arc < 0 ? undefined : { delay: links.delay[arc], cost: links.cost[arc] };
    },
    neighbours(id) {
      const u = placeOf(id);
      return [...to.subarray(start[u], start[u + 1])]
        .filter((v) => isEdge(u, v))
        .map((v) => ids[v]);
    },
    canForward: (id) => problem.forwards(placeOf(id)),
    maxDelay: (id) => (receivers.has(placeOf(id)) ? problem.maxDelayOf(placeOf(id)) : Infinity),
    maxDegree: (id) => problem.capacity(placeOf(id)),
    rent: (id) => charges?.rent[placeOf(id)] ?? 0,
    hopDelay: (id) => charges?.hopDelay[placeOf(id)] ?? 0,
  } satisfies TreeRequest);
}
