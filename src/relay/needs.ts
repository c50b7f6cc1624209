import { EVERYONE } from '../groups/aoi.js';
import { type Tile, tileName } from '../interest/tiling.js';
import type { Cell, Cells } from '../world/cells.js';

/** The group of what is seen from everywhere. */
const GLOBAL = 'global';

/** The group that carries a cell's news for a tier: its tile's, or one of the two that have no tile. */
export function groupOf(cells: Cells, cell: Cell, tier: number): string {
  if (cell === cells.everywhere) return GLOBAL;
  const { isUnlimited, last } = cells.tiers;
  return isUnlimited && tier === last ? EVERYONE : tileName(cell.column, cell.row);
}

export interface Need {
  /** The nearest tier in which a viewer sees the group. */
  tier: number;
  /** The tick in which that last came nearer. */
  since: number;
  readonly viewers: number[];
}

/** Which groups the viewers at one relay need. The origin and the relay each keep one, and they agree. */
export class Needs {
  readonly byGroup = new Map<string, Need>();
  /** The groups whose tier the last `settle` changed. */
  changed: string[] = [];
  readonly #cells: Cells;
  readonly #touched = new Set<string>();

  constructor(cells: Cells) {
    this.#cells = cells;
  }

  /** As of the last `settle`; infinite for a group that is not needed. */
  tierOf(group: string): number {
    return this.byGroup.get(group)?.tier ?? Infinity;
  }

  /** The nearest tier in which a cell is seen, through any group. */
  nearest(cell: Cell): number {
    const cells = this.#cells;
    return Math.min(
      this.tierOf(groupOf(cells, cell, 0)),
      this.tierOf(groupOf(cells, cell, cells.tiers.last)),
    );
  }

  /** Counts a viewer in (+1) or out (−1). */
  watch(from: Tile | undefined, step: 1 | -1): void {
    const { tiling, tiers } = this.#cells;
    this.#count(GLOBAL, 0, step);
    if (!from) return;
    if (tiers.isUnlimited) this.#count(EVERYONE, tiers.last, step);
    tiling.forEachAround(from, undefined, (column, row) =>
      this.#count(tileName(column, row), tiers.at(tiling.distance(from, column, row)), step),
    );
  }

  settle(tick: number): void {
    this.changed = [];
    for (const group of this.#touched) {
      const need = this.byGroup.get(group) as Need;
      const nearest = need.viewers.findIndex((count) => count > 0);
      const tier = nearest < 0 ? Infinity : nearest;
      if (tier !== need.tier) this.changed.push(group);
      if (tier < need.tier) need.since = tick;
      need.tier = tier;
      if (nearest < 0) this.byGroup.delete(group);
    }
    this.#touched.clear();
  }

  #count(group: string, tier: number, step: number): void {
    let need = this.byGroup.get(group);
    if (!need) {
      need = { tier: Infinity, since: 0, viewers: this.#cells.tiers.shares.map(() => 0) };
      this.byGroup.set(group, need);
    }
    need.viewers[tier] += step;
    this.#touched.add(group);
  }
}
