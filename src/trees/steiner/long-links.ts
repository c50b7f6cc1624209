import { floats, lowerBound } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { spanDistanceGraph } from '../../network/kernels/closure.js';
import { nearestSources } from '../../network/kernels/paths.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Bottlenecks } from './bottlenecks.js';
import { type Instance, keepLinks, type Terminals } from './instance.js';

/** With no more arcs to a node than this, the test costs more than it saves. */
const FEW_ARCS = 6;
/** Looking up one bottleneck takes as long as listing so many. */
const ROW_STEPS = 4;

/**
 * Drops the links that no cheapest tree uses, by the special-distance test of Duin and Volgenant: the
 * ends of such a link are joined by a chain of paths between terminals, each cheaper than the link.
 * Costs must be symmetric, and every terminal reachable.
 */
export function withoutLongLinks(problem: Terminals): Instance {
  return keepLinks(
    problem,
    hasFewLinks(problem.graph) ? allLinks(problem.graph) : shortLinks(problem),
  );
}

export function hasFewLinks({ dense, to, size }: Graph): boolean {
  return !dense && to.length <= FEW_ARCS * size;
}

/** In the form that `keepLinks` takes. */
export function allLinks({ forwarders, start, to, cost }: Graph): number[] {
  const links: number[] = [];
  for (let u = 0; u < forwarders; u++) {
    for (let arc = start[u]; arc < start[u + 1]; arc++)
      if (to[arc] > u && cost[arc] < Infinity) links.push(u, arc);
  }
  return links;
}

/**
 * The links that pass the test. If the graph is the mean of one with the costs `directed`, those that would pass
 * at the cost of their cheaper direction are also added to `plausible`.
 */
export function shortLinks(
  problem: Terminals,
  directed = problem.graph.cost,
  plausible?: number[],
): number[] {
  const { forwarders, start, to, cost } = problem.graph;
  const { bottlenecks, distance, nearest } = regionsOf(problem);
  const links: number[] = [];
  /** By terminal, the bottleneck from the one that is nearest to `u`. */
  const chain = floats(problem.terminals.length);
  for (let u = 0; u < forwarders; u++) {
    const home = nearest[u];
    if (home < 0) continue;
    const end = start[u + 1];
    const first = lowerBound(to, u + 1, start[u], end);
    if (ROW_STEPS * (end - first) > chain.length) bottlenecks.fillRow(home, chain);
    else {
      for (let arc = first; arc < end; arc++) {
        const other = nearest[to[arc]];
        if (other >= 0) chain[other] = bottlenecks.between(home, other);
      }
    }
    for (let arc = first; arc < end; arc++) {
      const v = to[arc];
      if (nearest[v] < 0) continue;
      const limit = Math.max(chain[nearest[v]], distance[u], distance[v]);
      if (!(cost[arc] - Math.abs(cost[arc] - directed[arc]) <= limit)) continue;
      plausible?.push(u, arc);
      if (cost[arc] <= limit) links.push(u, arc);
    }
  }
  return links;
}

/** Each node's nearest terminal and the cost from it. Terminals go by their place in the spanning tree of their distances. */
function regionsOf({ graph, terminals }: Terminals) {
  const { forwarders, cost } = graph;
  const paths = spanDistanceGraph(graph, terminals).filter(([v]) => v < forwarders);
  const lengths = paths.map((path) =>
    lenient(path.reduce((sum, v, i) => (i > 0 ? sum + cost[graph.arc(path[i - 1], v)] : 0), 0)),
  );
  const { distance, nearest } = nearestSources(graph, [terminals[0], ...paths.map(([v]) => v)]);
  // The test says nothing about a leaf's links.
  for (let v = 0; v < graph.size; v++)
    distance[v] = v < forwarders ? lenient(distance[v]) : Number.MAX_VALUE;
  return { bottlenecks: new Bottlenecks([0, ...lengths]), distance, nearest };
}
