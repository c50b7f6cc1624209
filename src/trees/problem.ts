import { ArborcastError, show, showAll } from '../errors.js';
import { flags, ints } from '../network/arrays.js';
import type { Graph } from '../network/graph.js';
import type { Network } from '../network/network.js';
import { pathsFrom } from '../network/paths.js';
import type { Paths } from '../network/search.js';
import type { NodeId } from '../network/values.js';
import { checkValue } from '../options.js';
import { type Constraints, DEGREE, type Group, type Objective } from './options.js';

/** A tree in the making: each node's parent. The root's is itself; −1 means outside the tree. */
export type Parents = Int32Array;

/** One request for a tree, checked and put in numbers. Its graph has only permitted nodes. */
export class Problem {
  readonly graph: Graph;
  readonly root: number;
  readonly server: number;
  /** The root, then the other members in ascending order. */
  readonly terminals: Int32Array;
  /** The members other than the root. */
  readonly members: Int32Array;
  readonly isTerminal: Uint8Array;
  /** The delay bound, with the stretch worked in. */
  readonly maxDelay: number;
  readonly minimize: Objective;
  readonly effort: number;
  readonly seed: number;
  readonly #maxDegree: Constraints['maxDegree'];
  #fastest: Paths | undefined;

  constructor(network: Network, options: Group & Constraints) {
    const { root, server = root, maxDelay = Infinity, maxStretch = Infinity } = options;
    const members = Array.isArray(options.members) ? options.members : [...options.members];
    const { graph, locate } = permittedGraph(network, { ...options, members });
    this.graph = graph;
    this.root = locate(network.indexOf(root, 'root'));
    this.server = locate(network.indexOf(server, 'server'));
    this.#maxDegree = options.maxDegree;
    this.minimize = options.minimize ?? 'cost';
    this.effort = options.effort ?? 1;
    this.seed = options.seed ?? 1;

    // Ascending order makes the tree independent of the order in which members are listed.
    this.isTerminal = flags(graph.size);
    for (const id of members) this.isTerminal[locate(network.indexOf(id, 'member'))] = 1;
    this.isTerminal[this.root] = 1;
    const terminals = ints(members.length + 1);
    terminals[0] = this.root;
    let count = 1;
    for (let v = 0; v < graph.size; v++) {
      if (this.isTerminal[v] && v !== this.root) terminals[count++] = v;
    }
    this.terminals = terminals.subarray(0, count);
    this.members = terminals.subarray(1, count);

    this.maxDelay = maxDelay;
    if (maxStretch < Infinity) {
      const { delay } = this.fastest;
      const farthest = this.members.reduce((most, v) => Math.max(most, delay[v]), 0);
      this.maxDelay = Math.min(maxDelay, maxStretch * farthest);
    }
  }

  /** The fastest routes from the root to the members. Throws if a member has none. */
  get fastest(): Paths {
    if (!this.#fastest) {
      const paths = pathsFrom(this.graph, this.graph.delay, this.root, this.members);
      this.checkReached(paths.previous);
      this.#fastest = paths;
    }
    return this.#fastest;
  }

  get limitsDegree(): boolean {
    return this.#maxDegree !== undefined && this.#maxDegree !== Infinity;
  }

  /** The degree limit that the caller set for a node. */
  maxDegree(node: number): number {
    if (typeof this.#maxDegree !== 'function') return this.#maxDegree ?? Infinity;
    const id = this.graph.ids[node];
    const degree = this.#maxDegree(id);
    if (!DEGREE.accepts(degree)) checkValue(`maxDegree(${show(id)})`, degree, DEGREE);
    return degree;
  }

  /** The most neighbours that a node can have: its degree limit, or 1 for a leaf. */
  capacity(node: number): number {
    return node < this.graph.forwarders ? this.maxDegree(node) : 1;
  }

  reachesAll(parents: Parents): boolean {
    const { members } = this;
    for (let i = 0; i < members.length; i++) if (parents[members[i]] < 0) return false;
    return true;
  }

  checkReached(parents: Parents): void {
    if (this.reachesAll(parents)) return;
    const { ids } = this.graph;
    const missed = [...this.members].filter((v) => parents[v] < 0).map((v) => ids[v]);
    throw new ArborcastError(
      'UNREACHABLE',
      `No route leads from the root ${show(ids[this.root])} to the ${missed.length > 1 ? 'members' : 'member'} ${showAll(missed)}. Add a link, or let more nodes forward (see relays and leaves).`,
    );
  }

  degreeError(algorithm: string): ArborcastError {
    return new ArborcastError(
      'DEGREE_INFEASIBLE',
      `${algorithm} found no tree within the degree limits. Raise maxDegree, or let more nodes forward.`,
    );
  }
}

/** The graph of the nodes that a tree may use, and the place in it of a node of the network. */
function permittedGraph(
  network: Network,
  { root, members, relays, leaves, server = root }: Group & Constraints,
): { graph: Graph; locate: (index: number) => number } {
  if (!relays && !leaves) return { graph: network.wholeGraph(), locate: (index) => index };

  const indices = (ids: Iterable<NodeId>, role: string): number[] =>
    Array.from(ids, (id) => network.indexOf(id, role));
  const rootIndex = network.indexOf(root, 'root');
  const serverIndex = network.indexOf(server, 'server');
  const listed = new Set(typeof leaves === 'function' ? [] : indices(leaves ?? [], 'leaf'));
  const isLeaf = (index: number): boolean =>
    index !== rootIndex &&
    (typeof leaves === 'function' ? leaves(network.idOf(index)) : listed.has(index));
  if (isLeaf(serverIndex)) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `The server ${show(server)} is one of the leaves, so it cannot forward. Choose another.`,
    );
  }

  const needed = new Set([rootIndex, serverIndex, ...indices(members, 'member')]);
  const offered = new Set([...needed, ...indices(relays ?? network.nodes(), 'relay')]);
  const forwarders: number[] = [];
  const leafMembers: number[] = [];
  for (const index of Int32Array.from(offered).sort()) {
    if (!isLeaf(index)) forwarders.push(index);
    else if (needed.has(index)) leafMembers.push(index);
  }
  const places = new Map([...forwarders, ...leafMembers].map((index, place) => [index, place]));
  return {
    graph: network.subgraph(forwarders, leafMembers),
    locate: (index) => places.get(index) as number,
  };
}
