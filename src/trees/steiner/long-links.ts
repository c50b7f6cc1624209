import { lowerBound } from '../../network/arrays.js';
import { spanDistanceGraph } from '../../network/closure.js';
import type { Graph } from '../../network/graph.js';
import { nearestSources } from '../../network/paths.js';
import { lenient } from '../../network/tolerance.js';
import { Bottlenecks } from './bottlenecks.js';
import { type Instance, keepLinks, type Terminals } from './instance.js';

/** With no more arcs to a node than this, the test costs more than it saves. */
const FEW_ARCS = 6;

/**
 * Drops the links that no cheapest tree uses, by the special-distance test of Duin and Volgenant: the
 * ends of such a link are joined by a chain of paths between terminals, each cheaper than the link.
 * Every terminal must be reachable.
 */
export function withoutLongLinks(problem: Terminals): Instance {
  const { graph } = problem;
  const isSparse = !graph.dense && graph.to.length <= FEW_ARCS * graph.size;
  return keepLinks(problem, isSparse ? allLinks(graph) : shortLinks(problem));
}

function allLinks({ forwarders, start, to }: Graph): number[] {
  const links: number[] = [];
  for (let u = 0; u < forwarders; u++) {
    for (let arc = start[u]; arc < start[u + 1]; arc++) if (to[arc] > u) links.push(u, arc);
  }
  return links;
}

function shortLinks({ graph, terminals }: Terminals): number[] {
  const { forwarders, start, to, cost } = graph;
  const paths = spanDistanceGraph(graph, terminals).filter(([v]) => v < forwarders);
  const lengths = paths.map((path) =>
    lenient(path.reduce((sum, v, i) => (i > 0 ? sum + cost[graph.arc(path[i - 1], v)] : 0), 0)),
  );
  const bottlenecks = new Bottlenecks([0, ...lengths]);
  const { distance, nearest } = nearestSources(graph, [terminals[0], ...paths.map(([v]) => v)]);
  // The test says nothing about a leaf's links.
  for (let v = 0; v < graph.size; v++)
    distance[v] = v < forwarders ? lenient(distance[v]) : Number.MAX_VALUE;

  const links: number[] = [];
  const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
  for (let u = 0; u < forwarders; u++) {
    const home = nearest[u];
    if (home < 0) continue;
    const end = start[u + 1];
    const reach = distance[u];
    for (let arc = lowerBound(to, u + 1, start[u], end); arc < end; arc++) {
      const v = to[arc];
      const link = cost[arc];
      const other = nearest[v];
      if (other < 0) continue;
      const isShort =
        link <= reach ||
        link <= distance[v] ||
        (link <= longest &&
          other !== home &&
          link <= bottlenecks.between(Math.min(home, other), Math.max(home, other)));
      if (isShort) links.push(u, arc);
    }
  }
  return links;
}
