import type { Tiers } from '../filter/tiers.js';
import { type Tile, type Tiling, tileKey } from '../interest/tiling.js';
import type { Entity, GameEvent } from './entity.js';

/** A tile that something is on or that someone sees. */
export class Cell implements Tile {
  readonly column: number;
  readonly row: number;
  readonly key: number;
  /** The frame that last went through its entities. */
  stamp = 0;
  readonly entities = new Set<Entity>();
  /** The viewers within range, by the tier in which they see this cell. */
  readonly audience: number[];
  /** The viewers who look from here; and, while there are any, the cells in their range, row by row. */
  watchers = 0;
  around: Cell[] = [];
  /** For each of those: its `slot` plus the tier in which it is seen from here. */
  aroundSlots: number[] = [];
  /** The first of its places, one for each tier, in tables that hold all cells. */
  readonly slot: number;

  /** This tick's entities that came, went or have a mask: what they mean depends on the viewer. */
  special: Entity[] = [];
  events: GameEvent[] = [];

  constructor(column: number, row: number, tierCount: number, slot: number) {
    this.column = column;
    this.row = row;
    this.key = Number.isNaN(column) ? -1 : tileKey(column, row);
    this.audience = new Array(tierCount).fill(0);
    this.slot = slot;
  }
}

const NO_CELLS: readonly Cell[] = [];

/** The cells in use, and who sees which. */
export class Cells {
  /** Holds what everyone sees. */
  readonly everywhere: Cell;
  /** Where a viewer without a position looks from. */
  readonly nowhere: Cell;
  readonly all = new Map<number, Cell>();
  readonly tiling: Tiling;
  readonly tiers: Tiers;
  /** The viewers that have a position. */
  #placed = 0;
  readonly #doubtful = new Set<Cell>();
  /** Every slot is below this. */
  slots = 0;
  readonly #freeSlots: number[] = [];
  #byRow: Cell[] = [];
  #slotsByRow: number[] | undefined;

  constructor(tiling: Tiling, tiers: Tiers) {
    this.tiling = tiling;
    this.tiers = tiers;
    this.everywhere = this.#create(Number.NaN, Number.NaN);
    this.nowhere = this.#create(Number.NaN, Number.NaN);
  }

  /** The cell of a position, for something that was in `current`. */
  locate(x: number, y: number, current?: Cell): Cell {
    const tile = this.tiling.locate(x, y, current === this.everywhere ? undefined : current);
    return tile === current ? current : this.at(tile.column, tile.row);
  }

  at(column: number, row: number): Cell {
    let cell = this.all.get(tileKey(column, row));
    if (!cell) {
      cell = this.#create(column, row);
      this.#byRow.push(cell);
      this.#slotsByRow = undefined;
      this.all.set(cell.key, cell);
      this.#doubtful.add(cell);
    }
    return cell;
  }

  /** The tier in which a viewer at `from` sees `cell`; infinite if it does not. */
  tierOf(from: Cell, cell: Cell): number {
    if (cell === this.everywhere) return 0;
    return from === this.nowhere
      ? Infinity
      : this.tiers.at(this.tiling.distance(from, cell.column, cell.row));
  }

  /** The cell itself, unless it is one of the two that are no tile. */
  tileOf(cell: Cell): Tile | undefined {
    return cell === this.everywhere || cell === this.nowhere ? undefined : cell;
  }

  /** All that is seen from a cell that has watchers. */
  sight(from: Cell): readonly Cell[] {
    return [...from.around, ...this.beyondRange(from)];
  }

  /** Those of `cells`, by default of all, that a tier of unlimited range adds to the sight. */
  beyondRange(from: Cell, cells?: Iterable<Cell>): readonly Cell[] {
    const { isUnlimited, last } = this.tiers;
    return isUnlimited
      ? [...(cells ?? this.all.values())].filter((cell) => this.tierOf(from, cell) === last)
      : NO_CELLS;
  }

  /** The number of viewers who see a cell in a tier. */
  audienceOf(cell: Cell, tier: number): number {
    const { isUnlimited, last } = this.tiers;
    if (!isUnlimited || tier < last || cell === this.everywhere) return cell.audience[tier];
    return cell.audience.reduce((rest, count) => rest - count, this.#placed);
  }

  /** The same over a run of tiers, by default all. */
  viewersOf(cell: Cell, nearest = 0, farthest = this.tiers.last): number {
    let count = 0;
    for (let tier = nearest; tier <= farthest; tier++) count += this.audienceOf(cell, tier);
    return count;
  }

  /** Counts a viewer in (+1) or out (−1) at `from`. */
  watch(from: Cell, step: 1 | -1): void {
    if (from.watchers === 0) {
      from.around = [this.everywhere];
      if (from !== this.nowhere) {
        this.tiling.forEachAround(from, undefined, (column, row) =>
          from.around.push(this.at(column, row)),
        );
      }
      from.aroundSlots = from.around.map((cell) => cell.slot + this.tierOf(from, cell));
    }
    from.watchers += step;
    if (from !== this.nowhere) this.#placed += step;
    from.around.forEach((cell, i) => {
      const tier = from.aroundSlots[i] - cell.slot;
      cell.audience[tier] += step;
      if (cell.audience[tier] === 0) this.#doubtful.add(cell);
    });
    if (from.watchers === 0) from.around = [];
  }

  /** Notes that a cell may have fallen out of use. */
  doubt(cell: Cell): void {
    this.#doubtful.add(cell);
  }

  /** Forgets the cells that have. */
  sweep(): void {
    const { all } = this;
    for (const cell of this.#doubtful) {
      if (cell.entities.size > 0 || cell.audience.some(Boolean) || !all.delete(cell.key)) continue;
      this.#freeSlots.push(cell.slot);
      this.#slotsByRow = undefined;
    }
    this.#doubtful.clear();
  }

  /** The slot of each cell, row by row. */
  slotsByRow(): readonly number[] {
    if (!this.#slotsByRow) {
      // Nearly in order already, which the built-in sort makes use of.
      this.#byRow = this.#byRow
        .filter((cell) => this.all.get(cell.key) === cell)
        .sort((a, b) => a.row - b.row || a.column - b.column);
      this.#slotsByRow = [this.everywhere, ...this.#byRow].map(({ slot }) => slot);
    }
    return this.#slotsByRow;
  }

  #create(column: number, row: number): Cell {
    const tierCount = this.tiers.shares.length;
    if (this.#freeSlots.length === 0) {
      this.#freeSlots.push(this.slots);
      this.slots += tierCount;
    }
    return new Cell(column, row, tierCount, this.#freeSlots.pop() as number);
  }
}
