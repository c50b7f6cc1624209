import { firstAtLeast } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Random } from '../../random.js';
import { Budget } from '../budget.js';
import type { Parents } from '../problem/problem.js';
import { type Ascent, ascend, withoutDearLinks } from './ascent.js';
import { Branching } from './branching.js';
import { descend } from './descend.js';
import { type Instance, placesOf } from './instance.js';
import {
  construct,
  guidedWeights,
  kickedWeights,
  mergedWeights,
  noisyWeights,
} from './restarts.js';
import { Solution } from './solution.js';

/** The steps that one unit of effort buys: a fixed number, and some for each node and arc. */
const BASE_STEPS = 40_000;
const STEPS_PER_NODE = 300;
const STEPS_PER_ARC = 36;
/** A quick search is better spent on finding trees than on ruling them out. */
const FIRST_BRANCHING_ROUND = 2;
/** Kicks between one pair of restarts and the next. */
const KICKS = 8;
/** A kick is typically followed if it costs up to this share of one terminal's part more. */
const TEMPERATURE = 0.2;

/**
 * Looks for the cheapest tree, bounds aside, from a first one. It repeats three things until its
 * budget is spent or a lower bound proves the tree optimal: a restart guided by that bound, which also
 * rules out links; a restart under noise; and small kicks. Each ends in a local search. From the second round on, half of
 * the steps go to branch and bound, which may complete the proof.
 */
export class SteinerSearch {
  readonly #random: Random;
  readonly #budget: Budget;
  #report: (() => void) | undefined;
  #instance: Instance;
  #best: Solution;
  #lowerBound = 0;
  #branching: Branching | undefined;
  /** 1 if all costs are whole numbers, so that a cheaper tree is cheaper by as much; else 0. */
  readonly #unit: number;

  /** `start` has the nodes of a tree, root first, as the problem numbers them. */
  constructor(instance: Instance, start: Iterable<number>, seed: number, effort: number) {
    const { graph, terminals } = instance;
    const steps = BASE_STEPS + STEPS_PER_NODE * graph.size + STEPS_PER_ARC * graph.to.length;
    this.#instance = instance;
    this.#unit = Number(graph.cost.every((cost) => Number.isInteger(cost) && cost < 2 ** 30));
    this.#random = new Random(seed);
    this.#budget = new Budget(effort * steps);
    this.#best = new Solution(instance, placesOf(instance, start), this.#budget);
    // The first tree may rest on links that have just been ruled out.
    if (this.#best.cost === Infinity) {
      this.#best = construct(instance, terminals[0], graph.cost, this.#budget);
    }
  }

  /** No tree in the instance costs less. */
  get lowerBound(): number {
    return Math.min(this.#lowerBound, this.#best.cost);
  }

  /** The nodes of the best tree, root first, as the problem numbers them. */
  get nodes(): number[] {
    return this.#best.nodes.map((v) => this.#instance.original[v]);
  }

  /** The best tree, in a graph of `size` nodes that are numbered as the problem's. */
  parentsIn(size: number): Parents {
    return this.#best.parentsIn(this.#instance, size);
  }

  /** Whether the best tree is known to be optimal. */
  get isProven(): boolean {
    return this.#best.cost <= lenient(this.#lowerBound);
  }

  /** `report` is called for the first tree, and for each that takes its place. */
  run(report?: () => void): void {
    this.#report = report;
    report?.();
    for (let round = 1; this.#goesOn; round++) {
      const before = this.#budget.spent;
      const random = this.#instance.graph.isSymmetric ? undefined : this.#random;
      const ascent = ascend(this.#instance, this.#anyRoot(), this.#budget, random);
      this.#lowerBound = Math.max(this.#lowerBound, ascent.lowerBound);
      if (!this.isProven) this.#restart(ascent.root, guidedWeights(this.#instance, ascent));
      if (this.#goesOn) this.#ruleOut(ascent);
      if (this.#goesOn) this.#restart(this.#anyRoot(), noisyWeights(this.#instance, this.#random));
      this.#kick();
      if (round >= FIRST_BRANCHING_ROUND) this.#branch(this.#budget.spent - before);
    }
  }

  get #goesOn(): boolean {
    return this.#budget.isLeft && !this.isProven;
  }

  /** A tree is better than the best only if it costs less than this. */
  get #ceiling(): number {
    return this.#best.cost - 0.999 * this.#unit;
  }

  #branch(steps: number): void {
    const budget = this.#budget;
    this.#branching ??= new Branching(this.#instance, budget);
    for (const until = budget.spent + steps; this.#goesOn && budget.spent < until; ) {
      const nodes = this.#branching.step(this.#ceiling, (instance) => this.#anyRoot(instance));
      if (nodes) this.#offer(new Solution(this.#instance, placesOf(this.#instance, nodes), budget));
      if (this.#branching.isDone) this.#lowerBound = this.#best.cost;
    }
  }

  #restart(root: number, weights: Float64Array): void {
    const rival = this.#best;
    const tree = this.#build(root, weights);
    if (!this.#goesOn || tree.cost === rival.cost) return;
    this.#build(root, mergedWeights(this.#instance, tree, rival, this.#random));
  }

  #kick(): void {
    const random = this.#random;
    const heat = TEMPERATURE / this.#instance.terminals.length;
    let current = this.#best;
    for (let i = 0; i < KICKS && this.#goesOn; i++) {
      const tree = this.#build(this.#anyRoot(), kickedWeights(this.#instance, current, random));
      if (tree.cost <= current.cost * (1 - heat * Math.log(random.float()))) current = tree;
    }
  }

  #build(root: number, weights: Float64Array): Solution {
    const instance = this.#instance;
    const tree = descend(instance, construct(instance, root, weights, this.#budget), this.#budget);
    this.#offer(tree);
    return tree;
  }

  #offer(tree: Solution): void {
    const best = this.#best;
    if (tree.cost > best.cost) return;
    this.#best = tree;
    if (tree.nodes.length !== best.nodes.length || !tree.nodes.every((v) => best.has(v)))
      this.#report?.();
  }

  #ruleOut(ascent: Ascent): void {
    const { nodes } = this;
    this.#instance = withoutDearLinks(
      this.#instance,
      ascent,
      this.#ceiling,
      this.#budget,
      this.#best,
    );
    this.#best = new Solution(this.#instance, placesOf(this.#instance, nodes), this.#budget);
  }

  /** Under symmetric costs any terminal that forwards will do as the root, and each leads to other trees. */
  #anyRoot({ graph, terminals } = this.#instance): number {
    if (!graph.isSymmetric) return terminals[0];
    return terminals[
      this.#random.below(firstAtLeast(terminals, graph.forwarders, 1, terminals.length))
    ];
  }
}
