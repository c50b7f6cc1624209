import { ArborcastError, show, showAll } from '../../errors.js';
import { floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { denseSubgraph } from '../../network/graph/subgraph.js';
import { fewestHops, pathsFrom } from '../../network/kernels/paths.js';
import type { Paths } from '../../network/kernels/search.js';
import type { Charges } from './charges.js';
import { type Constraints, type Objective, optionFor } from './options.js';

/** A tree in the making: each node's parent. The root's is itself; −1 means outside the tree. */
export type Parents = Int32Array;

/** A tree, and a way to learn a cost below which there is none. That may be above the tree's own if it is optimal. */
export interface Solved {
  readonly parents: Parents;
  readonly lowerBound?: () => number;
}

interface Terms {
  /** Its weights include the charges. */
  readonly graph: Graph;
  readonly charges?: Charges | undefined;
  readonly root: number;
  readonly server: number;
  /** Set for the root and the members. */
  readonly isTerminal: Uint8Array;
  /** The delay bound, with the stretch worked in; the loosest, where members have their own. */
  readonly maxDelay: number;
  readonly ownMaxDelays?: Float64Array | undefined;
  /** Set for a member that must leave one of `maxHops` to leaves that hang from it outside the problem. */
  readonly savesHop?: Uint8Array | undefined;
  readonly constraints: Pick<Constraints, 'maxDegree' | 'maxHops' | 'minimize' | 'effort' | 'seed'>;
}

/** One request for a tree, checked and put in numbers. Its graph has only permitted nodes. */
export class Problem implements Terms {
  readonly graph: Graph;
  readonly charges: Charges | undefined;
  readonly root: number;
  readonly server: number;
  readonly isTerminal: Uint8Array;
  readonly maxDelay: number;
  readonly ownMaxDelays: Float64Array | undefined;
  readonly savesHop: Uint8Array | undefined;
  readonly constraints: Terms['constraints'];
  /** The root, then the other members. They ascend, so the order in which they were listed is lost. */
  readonly terminals: Int32Array;
  /** The members other than the root. */
  readonly members: Int32Array;
  #routes: Paths | undefined;
  #fewestHops: Float64Array | undefined;
  #isReachable = false;

  constructor(terms: Terms) {
    const { graph, root, isTerminal } = terms;
    this.graph = graph;
    this.charges = terms.charges;
    this.root = root;
    this.server = terms.server;
    this.isTerminal = isTerminal;
    this.maxDelay = terms.maxDelay;
    this.ownMaxDelays = terms.ownMaxDelays;
    this.savesHop = terms.savesHop;
    this.constraints = terms.constraints;
    const terminals = ints(graph.size);
    terminals[0] = root;
    let count = 1;
    for (let v = 0; v < isTerminal.length; v++)
      if (isTerminal[v] && v !== root) terminals[count++] = v;
    this.terminals = terminals.subarray(0, count);
    this.members = terminals.subarray(1, count);
  }

  /** This problem with other terms. A new graph must number its nodes alike, and members may only go. */
  with(changes: Partial<Omit<Terms, 'root' | 'charges'>>): Problem {
    const problem = new Problem({
      graph: changes.graph ?? this.graph,
      charges: this.charges,
      root: this.root,
      server: changes.server ?? this.server,
      isTerminal: changes.isTerminal ?? this.isTerminal,
      maxDelay: changes.maxDelay ?? this.maxDelay,
      ownMaxDelays: changes.maxDelay === undefined ? this.ownMaxDelays : changes.ownMaxDelays,
      savesHop: changes.savesHop ?? this.savesHop,
      constraints: changes.constraints ?? this.constraints,
    });
    if (problem.graph === this.graph) problem.#routes = this.#routes;
    return problem;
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
    const { ownMaxDelays, savesHop } = this;
    const root = nodes.indexOf(this.root);
    return new Problem({
      graph: denseSubgraph(this.graph, nodes),
      root,
      server: root,
      isTerminal: Uint8Array.from(nodes, (v) => this.isTerminal[v]),
      maxDelay: this.maxDelay,
      ownMaxDelays: ownMaxDelays && Float64Array.from(nodes, (v) => ownMaxDelays[v]),
      savesHop: savesHop && Uint8Array.from(nodes, (v) => savesHop[v]),
      constraints: this.constraints,
    });
  }

  /** This problem on the mean of each link's directions, for algorithms that know only undirected graphs. */
  get undirected(): Problem {
    return this.graph.isSymmetric ? this : this.with({ graph: this.graph.mean });
  }

  /** Whether anything but cost matters. */
  get isBounded(): boolean {
    const limitsDelay = this.maxDelay < Infinity || this.ownMaxDelays !== undefined;
    return limitsDelay || this.limitsDegree || this.maxHops < Infinity || this.minimize !== 'cost';
  }

  get maxHops(): number {
    return this.constraints.maxHops ?? Infinity;
  }

  get minimize(): Objective {
    return this.constraints.minimize ?? 'cost';
  }

  get effort(): number {
    return this.constraints.effort ?? 1;
  }

  get seed(): number {
    return this.constraints.seed ?? 1;
  }

  /** The fastest routes from the root to those members that have one. */
  get routes(): Paths {
    this.#routes ??= pathsFrom(this.graph, this.graph.delay, this.root, this.members);
    return this.#routes;
  }

  /** The same, but throws if a member has none. */
  get fastest(): Paths {
    if (!this.#isReachable) this.checkReached(this.routes.previous);
    this.#isReachable = true;
    return this.routes;
  }

  /** By node, the fewest edges that can lead to it from the root. */
  get fewestHops(): Float64Array {
    this.#fewestHops ??= fewestHops(this.graph, this.root);
    return this.#fewestHops;
  }

  /** This problem with a delay limit for each member. */
  withMaxDelays(limitOf: (member: number) => number): Problem {
    if (this.members.length === 0) return this;
    const limits = floats(this.graph.size);
    let [tightest, loosest] = [Infinity, -Infinity];
    for (const v of this.members) {
      limits[v] = limitOf(v);
      tightest = Math.min(tightest, limits[v]);
      loosest = Math.max(loosest, limits[v]);
    }
    return this.with({ maxDelay: loosest, ownMaxDelays: tightest < loosest ? limits : undefined });
  }

  maxDelayOf(member: number): number {
    return this.ownMaxDelays ? this.ownMaxDelays[member] : this.maxDelay;
  }

  maxHopsOf(member: number): number {
    return this.maxHops - (this.savesHop?.[member] ?? 0);
  }

  get limitsDegree(): boolean {
    return this.constraints.maxDegree !== undefined && this.constraints.maxDegree !== Infinity;
  }

  /** The degree limit that the caller set for a node. */
  maxDegree(node: number): number {
    return optionFor(this.constraints, 'maxDegree', this.graph.ids[node]);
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
      `${algorithm} found no tree within the degree limits. Raise \`maxDegree\`, or let more nodes forward.`,
    );
  }
}
