// From a caller's ids and options to a problem in numbers.
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { flags, flagsAt, floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import type { Network } from '../../network/model/network.js';
import { type NetworkOptions, symmetricError } from '../../network/model/values.js';
import { chargedGraph, chargesOf } from './charges.js';
import { fastestRoutes } from './errors.js';
import { type Constraints, optionFor, type Participants } from './options.js';
import { PairRoutes, type PairTerms } from './pair-routes.js';
import { Problem, searchTermsOf } from './problem.js';

const RELAY = 1;
const SERVER = 2;
const TERMINAL = 4;
const LEAF = 8;

type Options = Participants & Constraints & NetworkOptions;
/** Options whose lists can be read twice. `senders` is undefined if the root alone sends. */
type Cast = Options & { readonly root: NodeId; readonly senders?: readonly string[] | undefined };

/** Settles who sends, and which node is the root: without one, the first sender or member that may forward. */
export function castOf<Given extends Options>(options: Given): Given & Cast {
  const { root, senders: given } = options;
  if (given === undefined && root !== undefined) return options as Given & Cast;
  if (given === undefined) throw noRootError();
  const members = Array.from(options.members, toId);
  const rootIds = root === undefined ? [] : [toId(root)];
  const senders = [...new Set(given === 'all' ? rootIds.concat(members) : Array.from(given, toId))];
  if (senders.length === 0)
    throw new ArborcastError('INVALID_OPTION', 'Nobody sends. Give a sender, or a root.');
  const listed = typeof options.leaves === 'function' ? [] : Array.from(options.leaves ?? [], toId);
  const leaves = listed.length > 0 ? listed : options.leaves;
  const isLeaf = leafTest(leaves);
  const [chosen = senders[0]] = rootIds.concat(
    senders.length > 1 ? senders.concat(members).filter((id) => !isLeaf(id)) : [],
  );
  const isAlone = senders.length === 1 && senders[0] === chosen;
  return { ...options, root: chosen, members, leaves, senders: isAlone ? undefined : senders };
}

export function leafTest(leaves: Constraints['leaves'] = []): (id: string) => boolean {
  if (typeof leaves === 'function') return leaves;
  const listed = new Set(Array.from(leaves, toId));
  return (id) => listed.has(id);
}

export function noRootError(owner = 'A tree'): ArborcastError {
  return new ArborcastError('INVALID_OPTION', `${owner} needs a \`root\`, or \`senders\`.`);
}

/** The problem that the options pose, their stretch aside. */
export function problemOf(network: Network, options: Cast): Problem {
  const { server = options.root, maxDelay = Infinity, maxDegree = Infinity } = options;
  const { graph, isTerminal, places } =
    options.relays || options.leaves ? permittedPart(network, options) : whole(network, options);
  const place = (id: NodeId, role: string): number =>
    places ? places[network.indexOf(id, role)] : network.placeOf(id, role);
  const root = place(options.root, 'root');
  if (options.symmetric && network.adjacency.isDirected) throw symmetricError();
  // Where others than the root send, messages take each edge both ways.
  const links = options.symmetric ? graph.mean : options.senders ? graph.twoWay : graph;
  const flagsOf = (ids: Iterable<NodeId>): Uint8Array =>
    flagsAt(
      graph.size,
      Array.from(ids, (id) => place(id, 'node')),
    );
  const senders = options.senders && {
    sends: flagsOf(options.senders),
    receives: flagsOf(options.members),
    isRootLeaf: leafTest(options.leaves)(graph.ids[root]),
  };
  const charges = chargesOf(links, senders ? -1 : root, isTerminal, {
    rent: options.rent ? (v) => optionFor(options, 'rent', graph.ids[v]) : undefined,
    hopDelay: options.hopDelay ? (v) => optionFor(options, 'hopDelay', graph.ids[v]) : undefined,
  });
  const problem = new Problem({
    graph: charges ? chargedGraph(charges) : links,
    charges,
    root,
    server: place(server, 'server'),
    isTerminal,
    senders,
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

/** The senders and the members of a problem that has senders. A route between two leaves may be their own link. */
export function pairsOf(problem: Problem, network: Network, symmetric = false): PairTerms {
  const { graph, charges, senders, terminals, receivers } = problem;
  const indices = graph.ids.map((id) => network.indexOf(id));
  const links =
    graph.forwarders < graph.size
      ? network.subgraph(indices, []).twoWay
      : (charges?.links ?? graph);
  return {
    links: symmetric ? links.mean : links,
    hopDelay: floats(graph.size).map((_, v) =>
      problem.forwards(v) ? (charges?.hopDelay[v] ?? 0) : Infinity,
    ),
    senders: Array.from(terminals).filter((v) => senders?.sends[v]),
    members: Array.from(receivers),
  };
}

/** Tightens the bounds to a multiple of the longest of the fastest routes to a member: from the root, or between `pairs`. */
export function withStretch(
  problem: Problem,
  maxStretch = Infinity,
  pairs?: () => PairTerms,
): Problem {
  if (maxStretch === Infinity) return problem;
  const { distance: delay } = fastestRoutes(problem);
  const longest = pairs
    ? new PairRoutes(pairs()).farthest().length
    : problem.members.reduce((most, v) => Math.max(most, delay[v]), 0);
  const limit = maxStretch * longest;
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

function whole(network: Network, { root, members, senders = [] }: Cast): Part {
  const graph = network.wholeGraph();
  const isTerminal = flags(graph.size);
  isTerminal[network.placeOf(root, 'root')] = 1;
  for (const id of members) isTerminal[network.placeOf(id, 'member')] = 1;
  for (const id of senders) isTerminal[network.placeOf(id, 'sender')] = 1;
  return { graph, isTerminal };
}

function permittedPart(network: Network, options: Cast): Part {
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
  cast(options.senders ?? [], 'sender', TERMINAL);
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
