import { firstAtLeast } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { type Instance, keepLinks, type Terminals } from './instance.js';
import { Regions } from './regions.js';

/** With no more arcs to a node than this, the test costs more than it saves. */
const FEW_ARCS = 6;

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

/** All of a graph's links, in the form that `keepLinks` takes. */
export function allLinks(graph: Graph): number[] {
  const { forwarders, start, to, cost } = graph;
  const back = graph.isDirected ? graph.reversed.cost : cost;
  const links: number[] = [];
  for (let u = 0; u < forwarders; u++) {
    for (let arc = start[u]; arc < start[u + 1]; arc++)
      if (to[arc] > u && Math.min(cost[arc], back[arc]) < Infinity) links.push(u, arc);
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
  const regions = new Regions(problem);
  const links: number[] = [];
  for (let u = 0; u < forwarders; u++) {
    const own = regions.distance[u];
    if (own === Infinity) continue;
    const end = start[u + 1];
    const first = firstAtLeast(to, u + 1, start[u], end);
    const limits = regions.limitsFrom(u, first);
    for (let arc = first; arc < end; arc++) {
      const limit = Math.max(own, limits[to[arc]]);
      const mean = cost[arc];
      if (mean <= limit) links.push(u, arc);
      if (plausible && mean - Math.abs(mean - directed[arc]) <= limit) plausible.push(u, arc);
    }
  }
  return links;
}
