import { ArborcastError, show, showAll } from '../errors.js';
import { ints } from '../network/arrays.js';
import type { Graph } from '../network/graph.js';
import { pathsFrom } from '../network/paths.js';
import type { Paths } from '../network/search.js';
import { type Constraints, maxDegreeOf, type Objective } from './options.js';

/** A tree in the making: each node's parent. The root's is itself; −1 means outside the tree. */
export type Parents = Int32Array;

interface Terms {
  readonly graph: Graph;
  readonly root: number;
  readonly server: number;
  /** Set for the root and the members. */
  readonly isTerminal: Uint8Array;
  /** The delay bound, with the stretch worked in; the loosest, where members have their own. */
  readonly maxDelay: number;
  readonly ownMaxDelays?: Float64Array | undefined;
  readonly constraints: Pick<Constraints, 'maxDegree' | 'minimize' | 'effort' | 'seed'>;
}

/** One request for a tree, checked and put in numbers. Its graph has only permitted nodes. */
export class Problem implements Terms {
  readonly graph: Graph;
  readonly root: number;
  readonly server: number;
  readonly isTerminal: Uint8Array;
  readonly maxDelay: number;
  readonly ownMaxDelays: Float64Array | undefined;
  readonly constraints: Terms['constraints'];
  /** The root, then the other members. They ascend, so the order in which they were listed is lost. */
  readonly terminals: Int32Array;
  /** The members other than the root. */
  readonly members: Int32Array;
  #routes: Paths | undefined;
  #isReachable = false;

  constructor(terms: Terms) {
    const { graph, root, isTerminal } = terms;
    this.graph = graph;
    this.root = root;
    this.server = terms.server;
    this.isTerminal = isTerminal;
    this.maxDelay = terms.maxDelay;
    this.ownMaxDelays = terms.ownMaxDelays;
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
  with(changes: Partial<Omit<Terms, 'root'>>): Problem {
    const problem = new Problem({
      graph: changes.graph ?? this.graph,
      root: this.root,
      server: changes.server ?? this.server,
      isTerminal: changes.isTerminal ?? this.isTerminal,
      maxDelay: changes.maxDelay ?? this.maxDelay,
      ownMaxDelays: changes.maxDelay === undefined ? this.ownMaxDelays : changes.ownMaxDelays,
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

  maxDelayOf(member: number): number {
    return this.ownMaxDelays ? this.ownMaxDelays[member] : this.maxDelay;
  }

  get limitsDegree(): boolean {
    return this.constraints.maxDegree !== undefined && this.constraints.maxDegree !== Infinity;
  }

  /** The degree limit that the caller set for a node. */
  maxDegree(node: number): number {
    return maxDegreeOf(this.constraints, this.graph.ids[node]);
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
