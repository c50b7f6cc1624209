import { lowerBound } from '../../network/arrays.js';
import { lenient } from '../../network/tolerance.js';
import { Random } from '../../random.js';
import { Budget } from '../budget.js';
import { neededNodes } from '../finish.js';
import type { Parents, Problem } from '../problem.js';
import { type Ascent, ascend, withoutDearLinks } from './ascent.js';
import { descend } from './descend.js';
import type { Instance } from './instance.js';
import { withoutLongLinks } from './long-links.js';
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
const STEPS_PER_ARC = 42;
/** Kicks between one pair of restarts and the next. */
const KICKS = 8;
/** A kick is typically followed if it costs up to this share of one terminal's part more. */
const TEMPERATURE = 0.2;

/**
 * Looks for the cheapest tree, bounds aside, from a first one. It repeats three things until its
 * budget is spent or a lower bound proves the tree optimal: a restart guided by that bound, which also
 * rules out links; a restart under noise; and small kicks. Each ends in a local search.
 */
export class SteinerSearch {
  readonly #random: Random;
  readonly #budget: Budget;
  #report: (() => void) | undefined;
  #instance: Instance;
  #best: Solution;
  #floor = 0;

  constructor(problem: Problem, start: Parents) {
    const instance = withoutLongLinks(problem);
    const { graph, terminals } = instance;
    const steps = BASE_STEPS + STEPS_PER_NODE * graph.size + STEPS_PER_ARC * graph.to.length;
    this.#instance = instance;
    this.#random = new Random(problem.seed);
    this.#budget = new Budget(problem.effort * steps);
    this.#best = this.#fromProblem(neededNodes(problem, start));
    // The first tree may rest on links that have just been ruled out.
    if (this.#best.cost === Infinity) {
      this.#best = construct(instance, terminals[0], graph.cost, this.#budget);
    }
  }

  /** The nodes of the best tree, root first, as the problem numbers them. */
  get nodes(): number[] {
    return this.#best.nodes.map((v) => this.#instance.original[v]);
  }

  /** Whether the best tree is known to be optimal. */
  get isProven(): boolean {
    return this.#best.cost <= lenient(this.#floor);
  }

  /** `report` is called for the first tree, and for each better one. */
  run(report?: () => void): void {
    this.#report = report;
    report?.();
    while (this.#goesOn) {
      const ascent = ascend(this.#instance, this.#anyRoot(), this.#budget);
      this.#floor = Math.max(this.#floor, ascent.floor);
      if (this.#goesOn) this.#restart(ascent.root, guidedWeights(this.#instance, ascent));
      if (this.#goesOn) this.#ruleOut(ascent);
      if (this.#goesOn) this.#restart(this.#anyRoot(), noisyWeights(this.#instance, this.#random));
      this.#kick();
    }
  }

  get #goesOn(): boolean {
    return this.#budget.isLeft && !this.isProven;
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
    const { cost } = this.#best;
    if (tree.cost <= cost) this.#best = tree;
    if (tree.cost < cost) this.#report?.();
  }

  #ruleOut(ascent: Ascent): void {
    const { nodes } = this;
    this.#instance = withoutDearLinks(this.#instance, ascent, this.#best, this.#budget);
    this.#best = this.#fromProblem(nodes);
  }

  /** Any terminal that forwards will do as the root, and each leads to other trees. */
  #anyRoot(): number {
    const { graph, terminals } = this.#instance;
    return terminals[
      this.#random.below(lowerBound(terminals, graph.forwarders, 1, terminals.length))
    ];
  }

  #fromProblem(nodes: Iterable<number>): Solution {
    const { original } = this.#instance;
    const places: number[] = [];
    for (const v of nodes) {
      const place = lowerBound(original, v, 0, original.length);
      if (original[place] === v) places.push(place);
    }
    return new Solution(this.#instance, places, this.#budget);
  }
}
