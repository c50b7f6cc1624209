import { floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { denseSubgraph } from '../../network/graph/subgraph.js';
import { RootPaths } from '../../network/kernels/paths.js';
import type { Charges } from './charges.js';
import type { Constraints, Objective } from './options.js';

/** A tree in the making: each node's parent. The root's is itself; −1 means outside the tree. */
export type Parents = Int32Array;

/** A tree, and a way to learn a cost below which there is none. That may be above the tree's own if it is optimal. */
export interface Solved {
  readonly parents: Parents;
  readonly lowerBound?: () => number;
}

interface SearchTerms {
  readonly maxHops: number;
  readonly minimize: Objective;
  readonly effort: number;
  readonly seed: number;
}

/** The options that are one number or name for the whole tree, with their defaults. */
export function searchTermsOf(constraints: Constraints): SearchTerms {
  const { maxHops = Infinity, minimize = 'cost', effort = 1, seed = 1 } = constraints;
  return { maxHops, minimize, effort, seed };
}

/** Who sends to whom, where the root is not the only sender. Senders and members are terminals. */
export interface Senders {
  readonly sends: Uint8Array;
  /** Set for the members, of which the root may be one. */
  readonly receives: Uint8Array;
  /** The root stands among the forwarders of the graph even then, and may have one neighbour. */
  readonly isRootLeaf: boolean;
}

interface Terms extends SearchTerms {
  /** The graph, whose weights include the charges. */
  readonly graph: Graph;
  readonly charges?: Charges | undefined;
  readonly root: number;
  readonly server: number;
  /** Set for the root, the members and the senders. */
  readonly isTerminal: Uint8Array;
  readonly senders?: Senders | undefined;
  /** The delay bound, with the stretch worked in; the loosest, where members have their own. */
  readonly maxDelay: number;
  readonly ownMaxDelays?: Float64Array | undefined;
  readonly maxDegree: number | ((node: number) => number);
  /** By node: the longest delay to the homed leaves that hang from it outside the problem, or −1 if none does. */
  readonly leafDelay?: Float64Array | undefined;
}

/** One request for a tree, checked and put in numbers. It never changes, and its graph has only permitted nodes. */
export class Problem implements Terms {
  readonly graph: Graph;
  readonly charges: Charges | undefined;
  readonly root: number;
  readonly server: number;
  readonly isTerminal: Uint8Array;
  readonly senders: Senders | undefined;
  readonly maxDelay: number;
  readonly ownMaxDelays: Float64Array | undefined;
  readonly maxDegree: Terms['maxDegree'];
  readonly leafDelay: Float64Array | undefined;
  readonly maxHops: number;
  readonly minimize: Objective;
  readonly effort: number;
  readonly seed: number;
  /** The root, then the other terminals. They ascend, so the order in which they were listed is lost. */
  readonly terminals: Int32Array;
  /** The terminals other than the root. */
  readonly members: Int32Array;
  /** The searches from the root, which all problems on one graph share. */
  readonly paths: RootPaths;

  constructor(terms: Terms, paths?: RootPaths) {
    const { graph, root, isTerminal } = terms;
    this.graph = graph;
    this.charges = terms.charges;
    this.root = root;
    this.server = terms.server;
    this.isTerminal = isTerminal;
    this.senders = terms.senders;
    this.maxDelay = terms.maxDelay;
    this.ownMaxDelays = terms.ownMaxDelays;
    this.maxDegree = terms.maxDegree;
    this.leafDelay = terms.leafDelay;
    this.maxHops = terms.maxHops;
    this.minimize = terms.minimize;
    this.effort = terms.effort;
    this.seed = terms.seed;
    const terminals = ints(graph.size);
    terminals[0] = root;
    let count = 1;
    for (let v = 0; v < isTerminal.length; v++)
      if (isTerminal[v] && v !== root) terminals[count++] = v;
    this.terminals = terminals.subarray(0, count);
    this.members = terminals.subarray(1, count);
    this.paths = paths ?? new RootPaths(graph, root, this.members);
  }

  /** This problem with other terms. A new graph must number its nodes alike, and members may only go. */
  with(changes: Partial<Omit<Terms, 'root' | 'charges'>>): Problem {
    const ownMaxDelays = changes.maxDelay === undefined ? this.ownMaxDelays : undefined;
    const terms = { ...(this as Terms), ownMaxDelays, ...changes };
    return new Problem(terms, terms.graph === this.graph ? this.paths : undefined);
  }

  /** This problem with its limits on degree, or with `maxDegree`, and no other bound or aim than cost. */
  withOnlyDegrees(maxDegree = this.maxDegree): Problem {
    return this.with({ maxDegree, maxDelay: Infinity, maxHops: Infinity, minimize: 'cost' });
  }

  /** This problem without some of its members. */
  without(members: readonly number[]): Problem {
    if (members.length === 0) return this;
    const isTerminal = this.isTerminal.slice();
    for (const v of members) isTerminal[v] = 0;
    return this.with({ isTerminal });
  }

  /** This problem on some nodes of its dense graph, which ascend and include the terminals. They are numbered anew. */
  on(nodes: readonly number[]): Problem {
    const { ownMaxDelays, maxDegree, leafDelay, senders } = this;
    const pick = (flags: Uint8Array): Uint8Array => Uint8Array.from(nodes, (v) => flags[v]);
    const root = nodes.indexOf(this.root);
    return new Problem({
      ...(this as Terms),
      graph: denseSubgraph(this.graph, nodes),
      charges: undefined,
      root,
      server: root,
      isTerminal: pick(this.isTerminal),
      senders: senders && {
        ...senders,
        sends: pick(senders.sends),
        receives: pick(senders.receives),
      },
      ownMaxDelays: ownMaxDelays && Float64Array.from(nodes, (v) => ownMaxDelays[v]),
      maxDegree: typeof maxDegree === 'number' ? maxDegree : (v) => maxDegree(nodes[v]),
      leafDelay: leafDelay && Float64Array.from(nodes, (v) => leafDelay[v]),
    });
  }

  /** This problem on the mean of each link's directions, for algorithms that know only undirected graphs. */
  get undirected(): Problem {
    return this.graph.isSymmetric ? this : this.with({ graph: this.graph.mean });
  }

  /** Whether there is a limit on delay, degree or hops. */
  get hasLimits(): boolean {
    const limitsDelay = this.maxDelay < Infinity || this.ownMaxDelays !== undefined;
    return limitsDelay || this.limitsDegree || this.maxHops < Infinity;
  }

  /** Whether anything but cost matters. */
  get isBounded(): boolean {
    return this.hasLimits || this.minimize !== 'cost';
  }

  /** Whether the cheapest tree from the root may not be the best. */
  get needsLocalSearch(): boolean {
    return this.isBounded || !this.costsAsFromRoot;
  }

  get limitsDegree(): boolean {
    return this.maxDegree !== Infinity;
  }

  /** The nodes that the bounds on delay and hops are for. */
  get receivers(): Int32Array {
    const { senders } = this;
    return senders ? this.terminals.filter((v) => senders.receives[v]) : this.members;
  }

  /** Whether a message costs the same whoever sends it, and the graph tells who may forward. */
  get costsAsFromRoot(): boolean {
    const { senders, charges, graph } = this;
    return !senders || ((charges?.links ?? graph).hasSymmetricCosts && !senders.isRootLeaf);
  }

  /** This problem with a delay limit for each member. */
  withMaxDelays(limitOf: (member: number) => number): Problem {
    const { receivers } = this;
    if (receivers.length === 0) return this;
    const limits = floats(this.graph.size).fill(Infinity);
    let [tightest, loosest] = [Infinity, -Infinity];
    for (const v of receivers) {
      limits[v] = limitOf(v);
      tightest = Math.min(tightest, limits[v]);
      loosest = Math.max(loosest, limits[v]);
    }
    return this.with({ maxDelay: loosest, ownMaxDelays: tightest < loosest ? limits : undefined });
  }

  maxDelayOf(member: number): number {
    return this.ownMaxDelays ? this.ownMaxDelays[member] : this.maxDelay;
  }

  /** A home leaves one hop for its leaves. */
  maxHopsOf(member: number): number {
    return this.leafDelay && this.leafDelay[member] >= 0 ? this.maxHops - 1 : this.maxHops;
  }

  /** The degree limit that the caller set for a node. */
  maxDegreeOf(node: number): number {
    return typeof this.maxDegree === 'number' ? this.maxDegree : this.maxDegree(node);
  }

  /** The most neighbours that a node can have: its degree limit, or 1 for a leaf. */
  capacity(node: number): number {
    return this.forwards(node) ? this.maxDegreeOf(node) : 1;
  }

  forwards(node: number): boolean {
    return node < this.graph.forwarders && !(node === this.root && this.senders?.isRootLeaf);
  }

  reachesAll(parents: Parents): boolean {
    const { members } = this;
    for (let i = 0; i < members.length; i++) if (parents[members[i]] < 0) return false;
    return true;
  }
}
