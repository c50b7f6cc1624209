import { ArborcastError } from '../../errors.js';
import { flags, floats } from '../../network/graph/arrays.js';
import { distancesFrom, pathsFrom } from '../../network/kernels/paths.js';
import { pathBack } from '../../network/kernels/search.js';
import { TIE } from '../../network/kernels/tolerance.js';
import type { Parents, Problem } from '../problem/problem.js';
import { respan } from '../result/finish.js';

/** The limit on terminals × (nodes + links). At the limit a build takes a few seconds. */
const MAX_WORK = 20_000_000;

/**
 * Average distance heuristic (Rayward-Smith): start with one tree per terminal, and keep joining the
 * two trees nearest to the node whose average distance to the trees is least. Without leaves it
 * costs at most twice the optimum. Up to three searches per terminal; throws `TOO_LARGE` beyond
 * `MAX_WORK`.
 */
export function adh(problem: Problem): Parents {
  const { graph, terminals } = problem;
  const work = terminals.length * (graph.size + graph.to.length / 2);
  if (work > MAX_WORK) {
    throw new ArborcastError(
      'TOO_LARGE',
      `adh is limited to ${MAX_WORK} for members × (nodes + links), and this input has ${Math.round(work)}. Use sph, or permit fewer relays.`,
    );
  }
  const forest = new Forest(problem.undirected);
  const paths: number[][] = [];
  for (let centre = forest.bestCentre(); centre >= 0; centre = forest.bestCentre()) {
    paths.push(...forest.joinThrough(centre));
  }
  return respan(problem.undirected, paths);
}

class Forest {
  readonly #problem: Problem;
  /** For each tree, the nodes at which it can be joined. */
  readonly #trees: number[][];
  /** The cost from forwarder `v` to tree `t`, at `v * terminals + t`. */
  readonly #costs: Float64Array;
  /** A lower bound on each forwarder's average distance; exact where `#fresh` is set. */
  readonly #averages: Float64Array;
  readonly #fresh: Uint8Array;
  readonly #inForest: Uint8Array;

  constructor(problem: Problem) {
    const { graph, terminals, isTerminal } = problem;
    this.#problem = problem;
    this.#trees = Array.from(terminals, (v) => [v]);
    this.#costs = floats(graph.forwarders * terminals.length);
    this.#averages = floats(graph.forwarders);
    this.#fresh = flags(graph.forwarders);
    this.#inForest = flags(graph.size);
    this.#inForest.set(isTerminal);
    for (let t = 0; t < terminals.length; t++) {
      const costs = distancesFrom(graph, graph.cost, [terminals[t]]);
      for (let v = 0; v < graph.forwarders; v++) this.#costs[v * terminals.length + t] = costs[v];
    }
    // Two leaves may share a relay that the root cannot reach, and must not be joined there.
    for (let v = 0; v < graph.forwarders; v++)
      if (this.#costs[v * terminals.length] === Infinity)
        this.#costs.fill(Infinity, v * terminals.length, (v + 1) * terminals.length);
    for (let v = 0; v < graph.forwarders; v++) this.#evaluate(v);
  }

  /** The forwarder with the least average distance, or −1 if none reaches two trees. */
  bestCentre(): number {
    if (this.#trees.length < 2) return -1;
    const averages = this.#averages;
    // Most nodes cannot beat the best so far even by their lower bound, and are not evaluated.
    let best = 0;
    for (let v = 1; v < averages.length; v++) if (averages[v] < averages[best]) best = v;
    this.#evaluate(best);
    for (let v = 0; v < averages.length; v++) {
      if (averages[v] >= averages[best]) continue;
      this.#evaluate(v);
      if (averages[v] < averages[best]) best = v;
    }
    return averages[best] < Infinity ? best : -1;
  }

  /** Joins the two trees nearest to `centre`, and returns the two paths. */
  joinThrough(centre: number): number[][] {
    const { graph, terminals } = this.#problem;
    const trees = this.#trees;
    const costs = this.#costs;
    const [a, b] = this.#twoNearest(centre);
    const { distance, previous } = pathsFrom(graph, graph.cost, centre, [...trees[a], ...trees[b]]);
    const paths = [a, b].map((t) =>
      pathBack(
        previous,
        trees[t].reduce((nearest, v) => (distance[v] < distance[nearest] ? v : nearest)),
      ),
    );

    // A leaf is joined once; from then on its tree is reached through the others.
    const [keepA, keepB] = [a, b].map((t) => trees[t][0] < graph.forwarders);
    const old = new Set([...trees[a], ...trees[b]]);
    const added = [...new Set(paths.flat())].filter((v) => !old.has(v));
    const addedCosts = distancesFrom(graph, graph.cost, added);
    for (const v of added) this.#inForest[v] = 1;
    trees[a] = [...old, ...added].filter((v) => v < graph.forwarders);
    const last = trees.length - 1;
    trees[b] = trees[last];
    trees.pop();

    for (let v = 0; v < graph.forwarders; v++) {
      const row = v * terminals.length;
      const before = Math.min(costs[row + a], costs[row + b]);
      const after = Math.min(
        keepA ? costs[row + a] : Infinity,
        keepB ? costs[row + b] : Infinity,
        addedCosts[v],
      );
      costs[row + a] = after;
      costs[row + b] = costs[row + last];
      // One tree fewer can only raise an average; a nearer tree lowers it by no more than its gain.
      if (after < before) this.#averages[v] -= (before - after) * TIE;
    }
    for (const v of added) this.#averages[v] = 0;
    this.#fresh.fill(0);
    return paths;
  }

  /** The lower-numbered tree comes first. */
  #twoNearest(node: number): [number, number] {
    const costs = this.#costs;
    const row = node * this.#problem.terminals.length;
    let first = costs[row + 1] < costs[row] ? 1 : 0;
    let second = 1 - first;
    for (let t = 2; t < this.#trees.length; t++) {
      if (costs[row + t] >= costs[row + second]) continue;
      second = t;
      if (costs[row + t] < costs[row + first]) {
        second = first;
        first = t;
      }
    }
    return [Math.min(first, second), Math.max(first, second)];
  }

  /** Finds the least (d0 + … + dr) / r over the node's sorted costs d to the trees. */
  #evaluate(node: number): void {
    const count = this.#trees.length;
    if (this.#fresh[node] || count < 2) return;
    const costs = this.#costs;
    const row = node * this.#problem.terminals.length;
    const [a, b] = this.#twoNearest(node);
    // A tree lowers the average exactly if it is nearer than the average, so no sort is needed.
    let average = costs[row + a] + costs[row + b];
    for (;;) {
      let sum = 0;
      let terms = 0;
      for (let t = 0; t < count; t++) {
        if (costs[row + t] < average) {
          sum += costs[row + t];
          terms++;
        }
      }
      if (terms < 3 || sum / (terms - 1) >= average) break;
      average = sum / (terms - 1);
    }
    // In a tie, a node that is already in the forest wins.
    this.#averages[node] = this.#inForest[node] ? average : average * TIE;
    this.#fresh[node] = 1;
  }
}
