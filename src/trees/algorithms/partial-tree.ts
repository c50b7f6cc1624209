import { floats, ints } from '../../network/graph/arrays.js';
import type { Frontier } from '../../network/kernels/frontier.js';
import { pathBack } from '../../network/kernels/search.js';
import { lenient, TIE } from '../../network/kernels/tolerance.js';
import { checkReached } from '../problem/errors.js';
import type { Parents, Problem } from '../problem/problem.js';

/** A tree that grows from its root one path at a time. */
export class PartialTree {
  readonly parents: Parents;
  /**
   * From the root; infinite outside the tree. Nodes below one that found a faster parent keep their
   * old figure, so this is never too low.
   */
  readonly #delays: Float64Array;
  readonly #problem: Problem;
  readonly #frontier: Frontier | undefined;

  /** `frontier` is told of each node that joins the tree or gets faster. */
  constructor(problem: Problem, frontier?: Frontier) {
    const { graph, root } = problem;
    this.parents = ints(graph.size).fill(-1);
    this.#delays = floats(graph.size).fill(Infinity);
    this.#problem = problem;
    this.#frontier = frontier;
    this.parents[root] = root;
    this.#delays[root] = 0;
    frontier?.add(root, 0);
  }

  /** Adds a path that starts in the tree. A tree node on it changes parent only to get faster. */
  addPath(path: readonly number[]): void {
    const { parents } = this;
    const delays = this.#delays;
    const { graph } = this.#problem;
    for (let i = 1; i < path.length; i++) {
      const u = path[i - 1];
      const v = path[i];
      const delay = delays[u] + graph.delay[graph.arc(u, v)];
      if (delay * TIE >= delays[v]) continue;
      parents[v] = u;
      delays[v] = delay;
      this.#frontier?.add(v, delay);
    }
  }

  /** Adds a member's fastest route, unless the member is in the tree and on time. */
  ensureOnTime(member: number): void {
    const problem = this.#problem;
    if (this.parents[member] >= 0 && this.#delays[member] <= lenient(problem.maxDelayOf(member)))
      return;
    const { previous } = problem.paths.fastest;
    if (previous[member] < 0) checkReached(problem, previous);
    this.addPath(pathBack(previous, member).reverse());
  }
}
