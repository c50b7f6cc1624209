import { floats, ints, range } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { spreadAlong } from '../kernels/paths.js';
import { pathBack } from '../kernels/search.js';
import type { PathTable } from './path-table.js';
import { linkHash, type Rounding, UniqueSearch } from './unique-search.js';

/** Paths between the rows and the columns of a square matrix, at `rowStart[row] + column`. */
interface Pairs {
  readonly rowStart: Int32Array;
  readonly distance: Float64Array;
  readonly tieBreak: Float64Array;
  path(column: number, row: number): number[];
}

/** `spanDistanceGraph` on a graph with a path table. The tree is unique, so it is the same with the rows or without. */
export function spanByTable(graph: Graph, table: PathTable, terminals: Int32Array): number[][] {
  if (!table.prepare(terminals))
    return span(neighbouringPairs(graph, table.rounding, terminals), range(terminals.length));
  const { rowStart, distance, tieBreak } = table;
  return span({ rowStart, distance, tieBreak, path: (v, u) => table.path(v, u) }, terminals);
}

/** Prim's algorithm. */
function span({ rowStart, distance, tieBreak, path }: Pairs, nodes: Int32Array): number[][] {
  const outside = ints(nodes.length);
  outside.set(nodes);
  /** For each entry of `outside`: the row and the cell of its lightest path from the tree, and that path's distance. */
  const rows = ints(nodes.length);
  const cells = ints(nodes.length);
  const keys = floats(nodes.length).fill(Infinity);
  const paths: number[][] = [];
  for (let count = nodes.length - 1, nearest = 0; nearest >= 0; count--) {
    const u = outside[nearest];
    if (count < nodes.length - 1) paths.push(path(u, rows[nearest]));
    outside[nearest] = outside[count];
    rows[nearest] = rows[count];
    cells[nearest] = cells[count];
    keys[nearest] = keys[count];
    const start = rowStart[u];
    let least = Infinity;
    nearest = -1;
    for (let i = 0; i < count; i++) {
      const cell = start + outside[i];
      let key = keys[i];
      if (distance[cell] <= key && (distance[cell] < key || tieBreak[cell] < tieBreak[cells[i]])) {
        key = keys[i] = distance[cell];
        rows[i] = u;
        cells[i] = cell;
      }
      if (key > least || key === Infinity) continue;
      if (key < least || tieBreak[cells[i]] < tieBreak[cells[nearest]]) {
        least = key;
        nearest = i;
      }
    }
  }
  return paths;
}

/**
 * For each two terminals, by their places in the list, the lightest path that crosses from the Voronoi region
 * of one straight into that of the other. By Mehlhorn's lemma the spanning tree needs no other.
 */
function neighbouringPairs(graph: Graph, rounding: Rounding, terminals: Int32Array): Pairs {
  const { size, cost } = graph;
  const count = terminals.length;
  const search = new UniqueSearch(graph, rounding);
  const region = ints(size).fill(-1);
  for (const [place, v] of terminals.entries()) {
    search.addSource(v);
    region[v] = place;
  }
  const { distance: near, tieBreak: nearTie, previous } = search.finish();
  spreadAlong(previous, region);

  const distance = floats(count * count).fill(Infinity);
  const tieBreak = floats(count * count);
  /** The last node of the path in the row's region. */
  const border = ints(count * count);
  const offer = (u: number, v: number): void => {
    const there = region[u] * count + region[v];
    const back = region[v] * count + region[u];
    const length = near[u] + rounding.of(cost[u * size + v]) + near[v];
    const tie = nearTie[u] + linkHash(u, v) + nearTie[v];
    if (length > distance[there] || (length === distance[there] && tie >= tieBreak[there])) return;
    distance[there] = distance[back] = length;
    tieBreak[there] = tieBreak[back] = tie;
    border[there] = u;
    border[back] = v;
  };
  for (let u = 0; u < size; u++) {
    if (region[u] < 0) continue;
    const row = region[u] * count;
    for (let v = u + 1; v < size; v++) {
      if (
        near[u] + cost[u * size + v] + near[v] < distance[row + region[v]] &&
        region[v] !== region[u]
      )
        offer(u, v);
    }
  }
  const path = (column: number, row: number): number[] =>
    pathBack(previous, border[column * count + row])
      .reverse()
      .concat(pathBack(previous, border[row * count + column]));
  return { rowStart: range(count).map((row) => row * count), distance, tieBreak, path };
}
