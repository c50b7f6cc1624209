import type { ModelData } from 'highs';
import { ArborcastError } from '../errors.js';
import { fewestHops, pathsFrom } from '../network/kernels/paths.js';
import { lenient } from '../network/kernels/tolerance.js';
import type { Parents, Problem } from '../trees/problem/problem.js';
import { narrowed } from './costs.js';

/** Past this size the solver hardly ends, and goes many seconds without looking at its time limit. */
const MAX_FLOWS = 100_000;
/** Costs are scaled so that a tree comes to about this, far above the solver's tolerances. */
const TREE_COST = 10_000;

interface Arc {
  readonly from: number;
  readonly to: number;
  /** Its place in the graph's arrays. */
  readonly index: number;
}

type Term = readonly [column: number, coefficient: number];

/**
 * A tree as a mixed-integer program. Each arc has a binary column, for whether the tree has it. Each member has
 * a flow of 1 from the root over the tree's arcs, whose delay and hops are limited. A flow gets columns only for
 * the arcs that a route within its limits could take.
 */
export class FlowModel {
  /** The solver's objective is at most this many times a tree's cost. */
  readonly scale: number;
  /** The cost of the dearest tree that counts. */
  readonly scaledFor: number;
  readonly #problem: Problem;
  /** The first columns, and their numbers by the arc's place in the graph. */
  readonly #arcs: Arc[];
  readonly #columnOf: Map<number, number>;
  readonly #costs: readonly number[];
  readonly #rows = {
    starts: [0],
    indices: [] as number[],
    values: [] as number[],
    lower: [] as number[],
    upper: [] as number[],
  };
  #columns: number;

  /** Arcs that alone cost more than `maxCost` are left out. */
  constructor(problem: Problem, maxCost: number) {
    const { graph, root, members, isTerminal } = problem;
    this.#problem = problem;
    let flows = 0;
    const usable = Array.from(members, (member) => {
      const arcs = usableArcs(problem, member, maxCost);
      flows += arcs.length;
      if (flows <= MAX_FLOWS) return arcs;
      throw new ArborcastError(
        'TOO_LARGE',
        `proveTree is limited to ${MAX_FLOWS} pairs of a member and a link that it could use. Permit fewer \`relays\`, or tighten the bounds.`,
      );
    });
    this.#arcs = [...new Map(usable.flat().map((arc) => [arc.index, arc])).values()];
    this.#columnOf = new Map(this.#arcs.map(({ index }, column) => [index, column]));
    this.#columns = this.#arcs.length;
    const costs = this.#arcs.map(({ index }) => graph.cost[index]);
    const dearestOf = (all: readonly number[]): number => all.reduce((a, b) => Math.max(a, b), 0);
    this.#costs = narrowed(costs, graph.size);
    this.scaledFor = maxCost < Infinity ? maxCost : dearestOf(costs) * members.length;
    this.scale = TREE_COST / (Math.min(this.scaledFor, dearestOf(this.#costs) * graph.size) || 1);

    const [entering, leaving] = [
      termsBy(this.#arcs, 'to', 0, 1),
      termsBy(this.#arcs, 'from', 0, 1),
    ];
    for (let v = 0; v < graph.size; v++) {
      const [inward, outward] = [entering.get(v) ?? [], leaving.get(v) ?? []];
      const children = Math.min(outward.length, problem.capacity(v) - Number(v !== root));
      if (v !== root) this.#addRow(inward, isTerminal[v], 1);
      // A relay may have children only as far as it is entered, which tightens the relaxation.
      if (!isTerminal[v])
        this.#addRow(
          [...outward, ...inward.map(([column]): Term => [column, -children])],
          -Infinity,
          0,
        );
      else if (children < outward.length) this.#addRow(outward, 0, children);
    }
    for (const [i, member] of members.entries()) this.#addFlow(member, usable[i]);
  }

  get data(): ModelData {
    const { starts, indices, values, lower, upper } = this.#rows;
    const [numCols, numRows] = [this.#columns, lower.length];
    const colCost = new Float64Array(numCols);
    colCost.set(this.#costs.map((cost) => this.scale * cost));
    return {
      numCols,
      numRows,
      colCost,
      colLower: new Float64Array(numCols),
      colUpper: new Float64Array(numCols).fill(1),
      rowLower: lower,
      rowUpper: upper,
      matrix: { format: 'csr', numRows, numCols, starts, indices, values },
      integrality: new Int32Array(numCols).fill(1, 0, this.#arcs.length),
    };
  }

  /** The binary columns of a tree. */
  valuesOf(parents: Parents): { indices: number[]; values: number[] } {
    return {
      indices: [...this.#arcs.keys()],
      values: this.#arcs.map(({ from, to }) => Number(parents[to] === from)),
    };
  }

  /** The arcs of a solution that hang from the root. */
  parentsOf(values: ArrayLike<number>): Parents {
    const { graph, root } = this.#problem;
    const chosen = this.#arcs.filter((_, column) => values[column] > 0.5);
    const parents = new Int32Array(graph.size).fill(-1);
    parents[root] = root;
    const reached = [root];
    for (const u of reached) {
      for (const { from, to } of chosen) {
        if (from !== u || parents[to] >= 0) continue;
        parents[to] = u;
        reached.push(to);
      }
    }
    return parents;
  }

  /** The columns of the arcs from the root to a node. */
  routeTo(node: number, parents: Parents): number[] {
    const columns: number[] = [];
    for (let v = node; parents[v] !== v; v = parents[v])
      columns.push(this.#columnOf.get(this.#problem.graph.arc(parents[v], v)) as number);
    return columns;
  }

  #addFlow(member: number, arcs: readonly Arc[]): void {
    const { graph, root, maxHops } = this.#problem;
    const first = this.#columns;
    this.#columns += arcs.length;
    const [entering, leaving] = [termsBy(arcs, 'to', first, 1), termsBy(arcs, 'from', first, -1)];
    for (const v of new Set([member, ...entering.keys(), ...leaving.keys()])) {
      const kept = Number(v === member);
      if (v !== root)
        this.#addRow([...(entering.get(v) ?? []), ...(leaving.get(v) ?? [])], kept, kept);
    }
    for (const [i, { index }] of arcs.entries())
      this.#addRow(
        [
          [first + i, 1],
          [this.#columnOf.get(index) as number, -1],
        ],
        -Infinity,
        0,
      );
    const maxDelay = this.#problem.maxDelayOf(member);
    if (maxDelay > 0 && maxDelay < Infinity)
      this.#addRow(
        arcs.map(({ index }, i) => [first + i, (100 * graph.delay[index]) / maxDelay]),
        -Infinity,
        100,
      );
    if (maxHops < Infinity)
      this.#addRow(
        arcs.map((_, i) => [first + i, 1]),
        -Infinity,
        maxHops,
      );
  }

  #addRow(terms: readonly Term[], lower: number, upper: number): void {
    const rows = this.#rows;
    for (const [column, coefficient] of terms) {
      if (coefficient === 0) continue;
      rows.indices.push(column);
      rows.values.push(coefficient);
    }
    rows.starts.push(rows.indices.length);
    rows.lower.push(lower);
    rows.upper.push(upper);
  }
}

/** By the node at one end: a term for each of the arcs, whose columns begin at `first`. */
function termsBy(
  arcs: readonly Arc[],
  end: 'from' | 'to',
  first: number,
  coefficient: number,
): Map<number, Term[]> {
  const terms = new Map<number, Term[]>();
  for (const [i, arc] of arcs.entries()) {
    const term = [first + i, coefficient] as const;
    if (!terms.get(arc[end])?.push(term)) terms.set(arc[end], [term]);
  }
  return terms;
}

function usableArcs(problem: Problem, member: number, maxCost: number): Arc[] {
  const { graph, root, maxHops } = problem;
  const { forwarders, start, to, delay, cost, reversed } = graph;
  const fromRoot = pathsFrom(graph, graph.delay, root).distance;
  const toMember = pathsFrom(reversed, reversed.delay, member).distance;
  const hopsToMember = maxHops < Infinity ? fewestHops(reversed, member) : undefined;
  const maxDelay = Math.min(Number.MAX_VALUE, lenient(problem.maxDelayOf(member)));
  const arcs: Arc[] = [];
  for (let u = 0; u < forwarders; u++) {
    for (let index = start[u]; index < start[u + 1] && u !== member; index++) {
      const v = to[index];
      if (v === root || (v >= forwarders && v !== member) || cost[index] > maxCost) continue;
      if (fromRoot[u] + delay[index] + toMember[v] > maxDelay) continue;
      if (!hopsToMember || problem.paths.fewestHops[u] + 1 + hopsToMember[v] <= maxHops)
        arcs.push({ from: u, to: v, index });
    }
  }
  return arcs;
}
