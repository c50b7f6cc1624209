// From a caller's ids and options to a problem in numbers.
import { ArborcastError, show } from '../../errors.js';
import type { NodeId } from '../../ids.js';
import { flags, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import type { Network } from '../../network/model/network.js';
import type { NetworkOptions } from '../../network/model/values.js';
import { chargedGraph, chargesOf } from './charges.js';
import { fastestRoutes } from './errors.js';
import { type Constraints, type Group, optionFor } from './options.js';
import { Problem, searchTermsOf } from './problem.js';

const RELAY = 1;
const SERVER = 2;
const TERMINAL = 4;
const LEAF = 8;

/** The problem that the options pose, their stretch aside. */
export function problemOf(
  network: Network,
  options: Group & Constraints & NetworkOptions,
): Problem {
  const { server = options.root, maxDelay = Infinity, maxDegree = Infinity } = options;
  const { graph, isTerminal, places } =
    options.relays || options.leaves ? permittedPart(network, options) : whole(network, options);
  const place = (id: NodeId, role: string): number =>
    places ? places[network.indexOf(id, role)] : network.placeOf(id, role);
  const root = place(options.root, 'root');
  const links = options.symmetric ? graph.mean : graph;
  const charges = chargesOf(links, root, isTerminal, {
    rent: options.rent ? (v) => optionFor(options, 'rent', graph.ids[v]) : undefined,
    hopDelay: options.hopDelay ? (v) => optionFor(options, 'hopDelay', graph.ids[v]) : undefined,
  });
  const problem = new Problem({
    graph: charges ? chargedGraph(charges) : links,
    charges,
    root,
    server: place(server, 'server'),
    isTerminal,
    maxDelay: typeof maxDelay === 'number' ? maxDelay : Infinity,
    maxDegree:
      typeof maxDegree === 'number'
        ? maxDegree
        : (v) => optionFor(options, 'maxDegree', graph.ids[v]),
    ...searchTermsOf(options),
  });
  return typeof maxDelay === 'number'
    ? problem
    : problem.withMaxDelays((v) => optionFor(options, 'maxDelay', graph.ids[v]));
}

/** Tightens the bounds to a multiple of the farthest member's fastest route. */
export function withStretch(problem: Problem, maxStretch = Infinity): Problem {
  if (maxStretch === Infinity) return problem;
  const { delay } = fastestRoutes(problem);
  const limit = maxStretch * problem.members.reduce((most, v) => Math.max(most, delay[v]), 0);
  return problem.ownMaxDelays
    ? problem.withMaxDelays((v) => Math.min(problem.maxDelayOf(v), limit))
    : problem.with({ maxDelay: Math.min(problem.maxDelay, limit) });
}

interface Part {
  readonly graph: Graph;
  readonly isTerminal: Uint8Array;
  /** By index in the network, the node in the graph; left out for the whole graph. */
  readonly places?: Int32Array;
}

function whole(network: Network, { root, members }: Group): Part {
  const graph = network.wholeGraph();
  const isTerminal = flags(graph.size);
  isTerminal[network.placeOf(root, 'root')] = 1;
  for (const id of members) isTerminal[network.placeOf(id, 'member')] = 1;
  return { graph, isTerminal };
}

function permittedPart(network: Network, options: Group & Constraints): Part {
  const { root, members, relays = network.nodes(), leaves, server = root } = options;
  const roles = ints(network.indexCount);
  const offered: number[] = [];
  const cast = (ids: Iterable<NodeId>, name: string, role: number): void => {
    for (const id of ids) {
      const index = network.indexOf(id, name);
      if (roles[index] === 0) offered.push(index);
      roles[index] |= role;
    }
  };
  cast([root], 'root', TERMINAL);
  cast([server], 'server', SERVER);
  cast(members, 'member', TERMINAL);
  cast(relays, 'relay', RELAY);
  if (typeof leaves !== 'function') cast(leaves ?? [], 'leaf', LEAF);

  const forwarders: number[] = [];
  const leafMembers: number[] = [];
  const ascending = ints(offered.length);
  ascending.set(offered);
  for (const index of network.sortByArrival(ascending)) {
    const isLeaf =
      index !== offered[0] &&
      (typeof leaves === 'function' ? leaves(network.idOf(index)) : roles[index] & LEAF);
    if (!isLeaf) forwarders.push(index);
    else if (roles[index] & SERVER) throw leafServerError(server);
    else if (roles[index] & TERMINAL) leafMembers.push(index);
  }

  // From here on the roles give way to the places.
  const isTerminal = flags(forwarders.length + leafMembers.length);
  forwarders.concat(leafMembers).forEach((index, place) => {
    isTerminal[place] = roles[index] & TERMINAL ? 1 : 0;
    roles[index] = place;
  });
  return { graph: network.subgraph(forwarders, leafMembers), isTerminal, places: roles };
}

export function leafServerError(server: NodeId): ArborcastError {
  return new ArborcastError(
    'INVALID_OPTION',
    `The server ${show(server)} is one of the leaves, so it cannot forward. Choose another.`,
  );
}
