import { floats, ints } from './arrays.js';
import type { Graph } from './graph.js';
import { NodeHeap } from './heap.js';
import { type PathTable, pathTable } from './paths.js';
import { pathBack, Search } from './search.js';
import { spanMatrix } from './spanning.js';
import { TIE } from './tolerance.js';

/**
 * The paths that make up a cheapest spanning tree of the distance graph of `terminals`, in which
 * each pair is linked at the cost of its cheapest path. The first terminal is the root.
 */
export function spanDistanceGraph(graph: Graph, terminals: Int32Array): number[][] {
  const table = pathTable(graph, graph.cost);
  return table ? spanTable(table, graph.size, terminals) : spanRegions(graph, terminals);
}

function spanTable(table: PathTable, size: number, terminals: Int32Array): number[][] {
  table.fill(terminals);
  const parent = spanMatrix(table.distance, size, terminals, size);
  const paths: number[][] = [];
  for (let i = 1; i < terminals.length; i++) {
    const v = terminals[i];
    if (parent[v] >= 0) paths.push(pathBack(table.row(parent[v]).previous, v));
  }
  return paths;
}

/**
 * Mehlhorn, "A faster approximation algorithm for the Steiner problem in graphs": the tree needs only
 * paths that cross from one terminal's Voronoi region straight into another's, so one search will do.
 */
function spanRegions(graph: Graph, terminals: Int32Array): number[][] {
  const { size, forwarders, start, to, cost } = graph;
  const search = new Search(graph, cost);
  for (const v of terminals) if (v < forwarders) search.addSource(v);
  const { distance, previous, length } = search.finish();
  const { region, nextInRegion } = voronoiRegions(previous, forwarders);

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
      pathBack(previous, near[entered]).reverse().concat(pathBack(previous, far[entered])),
    );
  }

  // A leaf has no region: it hangs from the nearest terminal that has one.
  for (const v of terminals)
    if (v >= forwarders && previous[v] >= 0) paths.push(pathBack(previous, v));
  return paths;
}

/** The source of each forwarder's path, and for each source a linked list of its forwarders. */
function voronoiRegions(
  previous: Int32Array,
  forwarders: number,
): { region: Int32Array; nextInRegion: Int32Array } {
  const region = ints(forwarders).fill(-1);
  const nextInRegion = ints(forwarders).fill(-1);
  for (let node = 0; node < forwarders; node++) {
    if (previous[node] < 0) continue;
    let known = node;
    while (region[known] < 0 && previous[known] !== known) known = previous[known];
    const source = region[known] < 0 ? known : region[known];
    region[source] = source;
    for (let v = node; v !== known; v = previous[v]) {
      region[v] = source;
      nextInRegion[v] = nextInRegion[source];
      nextInRegion[source] = v;
    }
  }
  return { region, nextInRegion };
}
