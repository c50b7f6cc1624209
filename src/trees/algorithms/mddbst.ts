import { ArborcastError } from '../../errors.js';
import { floats, ints, range } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { NodeSet } from '../../network/kernels/node-set.js';
import { degreeError } from '../problem/errors.js';
import type { Parents, Problem } from '../problem/problem.js';
import { neededNodes } from '../result/finish.js';
import { mst } from './mst.js';

/** The time grows with the square of the nodes; at the limit a build takes a few seconds. */
const MAX_NODES = 30_000;

/**
 * Minimum-diameter degree-bounded spanning tree (Shi, Turner and Waldvogel): keep adding the link
 * whose delay, plus the eccentricity of the tree node that it leaves, is least. Like MST it takes
 * relays only where the members' own links do not connect them. It never exceeds a degree limit, and
 * throws `DEGREE_INFEASIBLE` when it gets stuck.
 */
export function mddbst(problem: Problem): Parents {
  const { graph, terminals } = problem;
  const spanned = neededNodes(problem, mst(problem));
  // All relays give the smaller diameter, but those that lead nowhere may use up the degrees.
  const tryAll = spanned.length > terminals.length && graph.size <= MAX_NODES;
  if (spanned.length > MAX_NODES) {
    throw new ArborcastError(
      'TOO_LARGE',
      `mddbst is limited to trees of ${MAX_NODES} nodes, and this one needs ${spanned.length}. Use another algorithm.`,
    );
  }
  const parents = (tryAll ? grow(problem, range(graph.size)) : undefined) ?? grow(problem, spanned);
  if (!parents) throw degreeError('mddbst');
  return parents;
}

function grow(problem: Problem, nodes: Int32Array): Parents | undefined {
  const { graph, root, isTerminal } = problem.undirected;
  const { to, delay } = graph;
  const spare = floats(graph.size);
  for (const v of nodes) spare[v] = problem.capacity(v);
  const tree = new EccentricTree(graph.size, root);
  const outside = new NodeSet(graph);
  for (const v of nodes) if (v !== root && (isTerminal[v] || spare[v] > 1)) outside.add(v);
  let missing = problem.members.length;
  let freeSlots = spare[root];

  // A tree node's offer only ever gets worse, so it is brought up to date when it comes to the top.
  const offers = new NodeHeap(graph.size);
  const offered = ints(graph.size).fill(-1);
  offers.push(root, 0);
  while (missing > 0) {
    if (offers.size === 0) return undefined;
    const key = offers.least;
    const u = offers.pop();
    // The last free slot must not go to a dead end while others still wait.
    const needed = freeSlots === 1 && missing > 1 ? 2 : 1;
    const eccentricity = tree.eccentricity(u);
    let arc = offered[u];
    const isTaken = arc < 0 || !outside.has(to[arc]) || spare[to[arc]] < needed;
    if (isTaken && eccentricity + (arc < 0 ? 0 : delay[arc]) <= key) {
      arc = offered[u] = outside.fastestArcFrom(u, spare, needed);
      if (arc < 0) continue;
    }
    const offer = eccentricity + (arc < 0 ? 0 : delay[arc]);
    if (offer <= key) {
      const v = to[arc];
      tree.add(v, u, delay[arc]);
      outside.delete(v);
      missing -= isTerminal[v];
      freeSlots += spare[v] - 2;
      spare[u]--;
      if (--spare[v] > 0) offers.push(v, offer);
    }
    if (spare[u] > 0) offers.push(u, offer);
  }
  return tree.parents;
}

/** A growing tree. The farthest node from any other is one of the two ends of its diameter. */
class EccentricTree {
  readonly parents: Parents;
  readonly #order: number[];
  readonly #edgeDelays: Float64Array;
  /** The delay from each node to one end of the diameter, and to the other. */
  readonly #toEnds: readonly [Float64Array, Float64Array];
  #diameter = 0;

  constructor(size: number, root: number) {
    this.parents = ints(size).fill(-1);
    this.parents[root] = root;
    this.#order = [root];
    this.#edgeDelays = floats(size);
    this.#toEnds = [floats(size), floats(size)];
  }

  eccentricity(node: number): number {
    return Math.max(this.#toEnds[0][node], this.#toEnds[1][node]);
  }

  add(node: number, parent: number, delay: number): void {
    const { parents } = this;
    const order = this.#order;
    const edgeDelays = this.#edgeDelays;
    const a = this.#toEnds[0];
    const b = this.#toEnds[1];
    parents[node] = parent;
    edgeDelays[node] = delay;
    a[node] = a[parent] + delay;
    b[node] = b[parent] + delay;
    order.push(node);
    if (this.eccentricity(node) <= this.#diameter) return;

    // The new node replaces the nearer end. Measure from it: up to the root, then down from there.
    this.#diameter = this.eccentricity(node);
    const toEnd = a[node] < b[node] ? a : b;
    for (const v of order) toEnd[v] = -1;
    toEnd[node] = 0;
    for (let v = node; parents[v] !== v; v = parents[v])
      toEnd[parents[v]] = toEnd[v] + edgeDelays[v];
    for (const v of order) if (toEnd[v] < 0) toEnd[v] = toEnd[parents[v]] + edgeDelays[v];
  }
}
