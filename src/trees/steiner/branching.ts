import { flagsAt } from '../../network/graph/arrays.js';
import type { Budget } from '../budget.js';
import { ascend, withoutDearLinks } from './ascent.js';
import { type Instance, keepLinks } from './instance.js';
import { allLinks } from './long-links.js';
import { construct, guidedWeights } from './restarts.js';
import type { Solution } from './solution.js';

/**
 * Branch and bound, depth first, one step at a time. An instance is dropped if a dual ascent shows that it has no
 * tree below the ceiling, and is otherwise split in two: one in which some relay is a terminal, and one without that relay.
 */
export class Branching {
  readonly #open: Instance[];
  readonly #budget: Budget;

  constructor(instance: Instance, budget: Budget) {
    this.#open = [instance];
    this.#budget = budget;
  }

  /** Whether every tree below the ceiling has been found. */
  get isDone(): boolean {
    return this.#open.length === 0;
  }

  /** Takes up one instance. Returns the nodes of a tree that it came upon, as the problem numbers them, if that is below the ceiling. */
  step(ceiling: number, rootOf: (instance: Instance) => number): number[] | undefined {
    const budget = this.#budget;
    const whole = this.#open.pop() as Instance;
    const ascent = ascend(whole, rootOf(whole), budget);
    if (ascent.lowerBound >= ceiling) return undefined;
    const tree = construct(whole, ascent.root, guidedWeights(whole, ascent), budget);
    const instance = withoutDearLinks(whole, ascent, ceiling, budget);
    const relay = branchingRelay(instance, whole, tree);
    if (relay >= 0) {
      const links = allLinks(instance.graph);
      const others = links.filter(
        (_, i) => links[i & ~1] !== relay && instance.graph.to[links[i | 1]] !== relay,
      );
      const [root, ...rest] = instance.terminals;
      const terminals = Int32Array.from([root, ...[relay, ...rest].sort((a, b) => a - b)]);
      this.#open.push(keepLinks(instance, others), {
        ...instance,
        terminals,
        isTerminal: flagsAt(instance.graph.size, terminals),
      });
      budget.spent += 3 * links.length;
    } else if (instance.graph.size < whole.graph.size) this.#open.push(instance);
    return tree.cost < ceiling ? tree.nodes.map((v) => whole.original[v]) : undefined;
  }
}

/** The relay of `instance` with most children in a tree of `whole`, and then with most links; −1 if it has none. */
function branchingRelay(
  { graph, isTerminal, original }: Instance,
  whole: Instance,
  tree: Solution,
): number {
  let [best, most] = [-1, -1];
  for (let v = 0, inWhole = 0; v < graph.size; v++) {
    while (whole.original[inWhole] < original[v]) inWhole++;
    const score = tree.childCount[inWhole] * graph.to.length + graph.start[v + 1] - graph.start[v];
    if (isTerminal[v] || score <= most) continue;
    best = v;
    most = score;
  }
  return best;
}
