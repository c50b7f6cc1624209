import { floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { DenseSearch } from './dense/dense-search.js';
import { NodeHeap } from './heap.js';
import { spreadAlong } from './paths.js';
import { pathBack, Search } from './search.js';
import { TIE } from './tolerance.js';

/**
 * The paths that make up a cheapest spanning tree of the distance graph of `terminals`, in which
 * each pair is linked at the cost of its cheapest path. The first terminal is the root. Each path
 * starts at the terminal that it adds, and they come in Prim's order, those of leaves last. Costs must
 * be symmetric.
 */
export function spanDistanceGraph(graph: Graph, terminals: Int32Array): number[][] {
  return (graph.dense ? spanMatrix : spanRegions)(graph, terminals);
}

/** Prim's algorithm, as one search to which each terminal becomes a source when it is reached. */
function spanMatrix(graph: Graph, terminals: Int32Array): number[][] {
  const search = new DenseSearch(graph, graph.cost);
  const paths: number[][] = [];
  for (const v of terminals) if (v < graph.forwarders) search.addTarget(v);
  search.addSource(terminals[0]);
  for (let v = search.nearestTarget(); v >= 0; v = search.nearestTarget()) {
    paths.push(search.pathBack(v));
    search.addSource(v);
  }
  const { distance } = search;
  for (const v of terminals)
    if (v >= graph.forwarders && distance[v] < Infinity) paths.push(search.pathBack(v));
  return paths;
}

/**
 * Mehlhorn, "A faster approximation algorithm for the Steiner problem in graphs": the tree needs only
 * paths that cross from one terminal's Voronoi region straight into another's, so one search will do.
 */
function spanRegions(graph: Graph, terminals: Int32Array): number[][] {
  const { size, forwarders, start, to, cost } = graph;
  const search = new Search(graph, cost);
  const region = ints(size).fill(-1);
  for (const v of terminals) {
    if (v >= forwarders) continue;
    search.addSource(v);
    region[v] = v;
  }
  const { distance, previous, length } = search.finish();
  spreadAlong(previous, region);
  const nextInRegion = ints(forwarders).fill(-1);
  for (let v = 0; v < forwarders; v++) {
    if (region[v] < 0 || region[v] === v) continue;
    nextInRegion[v] = nextInRegion[region[v]];
    nextInRegion[region[v]] = v;
  }

  // Prim over the regions. A region is named by its terminal, and is entered over one link.
  const keys = floats(size).fill(Infinity);
  const near = ints(size);
  const far = ints(size);
  const open = new NodeHeap(size);
  const paths: number[][] = [];
  for (let entered = terminals[0]; ; ) {
    keys[entered] = -1;
    for (let u = entered; u >= 0; u = nextInRegion[u]) {
      for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
        const v = to[arc];
        if (v >= forwarders || region[v] < 0) continue;
        const hopPenalty = 1 + (TIE - 1) * (length[u] + length[v] - 2);
        const key = (distance[u] + cost[arc] + distance[v]) * hopPenalty;
        if (key >= keys[region[v]]) continue;
        keys[region[v]] = key;
        near[region[v]] = u;
        far[region[v]] = v;
        open.push(region[v], key);
      }
    }
    if (open.size === 0) break;
    entered = open.pop();
    paths.push(
      pathBack(previous, far[entered]).reverse().concat(pathBack(previous, near[entered])),
    );
  }

  // A leaf has no region: it hangs from the nearest terminal that has one.
  for (const v of terminals)
    if (v >= forwarders && previous[v] >= 0) paths.push(pathBack(previous, v));
  return paths;
}
