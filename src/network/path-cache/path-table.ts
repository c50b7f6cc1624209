import { flags, floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';
import { MAX_UNIQUE_NODES, Rounding, UniqueSearch } from './unique-search.js';

/** Past this ratio of the dearest cost to the cheapest, rounding would blur the cheap ones. */
const MAX_COST_RATIO = 2 ** 30;
/** A row takes a search, and a build without rows about as long as this many. */
const ROWS_PER_BUILD = 4;
/** So many builds after a change do not add to the table, since another change may soon undo that. */
const COLD_BUILDS = 2;

/**
 * The cheapest paths to some nodes of a dense graph, from every node, at `rowStart[target] + node`. Rows are
 * filled a few at a time once the graph proves to be in steady use, and a changed link drops only those
 * that it touches. They hold what a `UniqueSearch` finds, so no result depends on which are filled.
 */
export class PathTable {
  readonly isFilled: Uint8Array;
  /** By target: where its row starts, or −1 if it has never had one. */
  readonly rowStart: Int32Array;
  #usedCells = 0;
  /** These arrays grow as rows are handed out. */
  distance: Float64Array = floats(0);
  tieBreak: Float64Array = floats(0);
  delay: Float64Array = floats(0);
  /** The node after this one on the way to the target; the target's is itself. */
  #next: Int32Array = ints(0);
  readonly #graph: Graph;
  #rounding: Rounding;
  #cheapest = { cost: 0, arc: 0 };
  #dearest = { cost: 0, arc: 0 };
  #builds = 0;

  constructor(graph: Graph) {
    this.isFilled = flags(graph.size);
    this.rowStart = ints(graph.size).fill(-1);
    this.#graph = graph;
    this.#findExtremes();
    this.#rounding = new Rounding(this.#dearest.cost);
    graph.onLinkChanged.push((u, v) => {
      this.#builds = 0;
      this.#onArcChanged(u, v);
      this.#onArcChanged(v, u);
    });
  }

  get rounding(): Rounding {
    return this.#rounding;
  }

  get isUsable(): boolean {
    return this.#dearest.cost <= MAX_COST_RATIO * this.#cheapest.cost;
  }

  /** Takes note of a build, fills as many of its rows as pays, and says whether it now has them all. */
  prepare(targets: Int32Array): boolean {
    let missing = 0;
    for (let i = 0; i < targets.length; i++) missing += 1 - this.isFilled[targets[i]];
    const isSteady = ++this.#builds > COLD_BUILDS;
    if (missing === 0) return true;
    if (missing >= ROWS_PER_BUILD && !isSteady) return false;
    const rows = targets.filter((target) => !this.isFilled[target]).subarray(0, ROWS_PER_BUILD);
    for (const target of rows) this.fill(target);
    return rows.length === missing;
  }

  fill(target: number): void {
    if (this.rowStart[target] < 0) this.rowStart[target] = this.#newRow();
    const row = this.rowStart[target];
    const search = new UniqueSearch(this.#graph.reversed, this.#rounding)
      .addSource(target)
      .finish();
    this.distance.set(search.distance, row);
    this.tieBreak.set(search.tieBreak, row);
    this.delay.set(search.delay, row);
    this.#next.set(search.previous, row);
    this.isFilled[target] = 1;
  }

  /** The nodes from `node` to `target`, whose row must be filled. */
  path(node: number, target: number): number[] {
    const row = this.rowStart[target];
    const path = [node];
    for (let v = node; v !== target; path.push(v)) v = this.#next[row + v];
    return path;
  }

  /** Makes room for one more row, and returns where it starts. */
  #newRow(): number {
    const { size } = this.#graph;
    if (this.#usedCells === this.distance.length) {
      const cells = Math.min(size * size, Math.max(ROWS_PER_BUILD * size, 4 * this.#usedCells));
      this.distance = copiedTo(floats(cells), this.distance);
      this.tieBreak = copiedTo(floats(cells), this.tieBreak);
      this.delay = copiedTo(floats(cells), this.delay);
      this.#next = copiedTo(ints(cells), this.#next);
    }
    this.#usedCells += size;
    return this.#usedCells - size;
  }

  #onArcChanged(u: number, v: number): void {
    const { size, cost } = this.#graph;
    const arc = u * size + v;
    const isExtreme =
      cost[arc] > this.#dearest.cost || (cost[arc] > 0 && cost[arc] < this.#cheapest.cost);
    if (isExtreme || arc === this.#dearest.arc || arc === this.#cheapest.arc) {
      this.#findExtremes();
      const rounding = new Rounding(this.#dearest.cost);
      if (rounding.unit !== this.#rounding.unit) this.isFilled.fill(0);
      this.#rounding = rounding;
    }
    const weight = this.#rounding.of(cost[arc]);
    for (let target = 0; target < size; target++) {
      if (!this.isFilled[target]) continue;
      const row = this.rowStart[target];
      if (this.#next[row + u] === v || weight + this.distance[row + v] <= this.distance[row + u])
        this.isFilled[target] = 0;
    }
  }

  /** Of the costs above 0. */
  #findExtremes(): void {
    const { cost } = this.#graph;
    let [least, most, cheapest, dearest] = [Infinity, 0, -1, -1];
    for (let arc = 0; arc < cost.length; arc++) {
      const value = cost[arc];
      if (value < least && value > 0) {
        least = value;
        cheapest = arc;
      }
      if (value > most && value < Infinity) {
        most = value;
        dearest = arc;
      }
    }
    this.#cheapest = { cost: least, arc: cheapest };
    this.#dearest = { cost: most, arc: dearest };
  }
}

function copiedTo<T extends Float64Array | Int32Array>(larger: T, values: T): T {
  larger.set(values);
  return larger;
}

const tables = new WeakMap<Graph, PathTable>();

/** The table of a graph on which one pays: a whole, dense network of moderate size. */
export function pathTable(graph: Graph): PathTable | undefined {
  if (!graph.lasting || !graph.dense || graph.size > MAX_UNIQUE_NODES) return undefined;
  const table = tables.get(graph) ?? new PathTable(graph);
  tables.set(graph, table);
  return table.isUsable ? table : undefined;
}
