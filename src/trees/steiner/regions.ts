import { floats } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { spanDistanceGraph } from '../../network/kernels/closure.js';
import { nearestSources } from '../../network/kernels/paths.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Bottlenecks } from './bottlenecks.js';
import type { Terminals } from './instance.js';

/** The regions of the nodes that are nearest to each terminal, as the test for long links needs them. */
export class Regions {
  /** By node, the cost from its terminal. A leaf's is as high as can be, since the test says nothing about its links. */
  readonly distance: Float64Array;
  readonly #graph: Graph;
  /** By node: its terminal's place in the spanning tree of the terminals' distances, or −1. */
  readonly #region: Int32Array;
  readonly #bottlenecks: Bottlenecks;
  /** By region, the bottleneck from one of them. */
  readonly #chain: Float64Array;
  readonly #limits: Float64Array;
  /** By region, the limits from its nodes. They are kept only where those have far more arcs than a row has entries. */
  readonly #kept: Float64Array[] | undefined;

  constructor({ graph, terminals }: Terminals) {
    const { size, forwarders, cost } = graph;
    const paths = spanDistanceGraph(graph, terminals).filter(([v]) => v < forwarders);
    const lengths = paths.map((path) =>
      lenient(path.reduce((sum, v, i) => (i > 0 ? sum + cost[graph.arc(path[i - 1], v)] : 0), 0)),
    );
    const { distance, nearest } = nearestSources(graph, [terminals[0], ...paths.map(([v]) => v)]);
    for (let v = 0; v < size; v++)
      distance[v] = v < forwarders ? lenient(distance[v]) : Number.MAX_VALUE;
    this.distance = distance;
    this.#graph = graph;
    this.#region = nearest;
    this.#bottlenecks = new Bottlenecks([0, ...lengths]);
    this.#chain = floats(1 + lengths.length);
    this.#limits = floats(size);
    this.#kept = 2 * this.#chain.length * size < cost.length ? [] : undefined;
  }

  /**
   * By node, for those that the arcs of `u` lead to from `firstArc` on: the dearest step of a chain of paths that leads
   * there from the terminal of `u`, through other terminals. It is −1 where there is none. The next call may overwrite it.
   */
  limitsFrom(u: number, firstArc: number): Float64Array {
    const { size, start, to } = this.#graph;
    const { distance } = this;
    const [region, chain, kept] = [this.#region, this.#chain, this.#kept];
    const home = region[u];
    if (kept?.[home]) return kept[home];
    const limits = kept ? floats(size) : this.#limits;
    const count = kept ? size : start[u + 1] - firstArc;
    const hasChain = count > chain.length / 4;
    if (hasChain) this.#bottlenecks.fillRow(home, chain);
    for (let i = 0; i < count; i++) {
      const v = kept ? i : to[firstArc + i];
      const other = region[v];
      if (other < 0) limits[v] = -1;
      else
        limits[v] = Math.max(
          distance[v],
          hasChain ? chain[other] : this.#bottlenecks.between(home, other),
        );
    }
    if (kept) kept[home] = limits;
    return limits;
  }
}
