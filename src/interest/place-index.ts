import type { Place, Space } from './audience.js';
import type { Tiling } from './tiling.js';

/** By row: its items, sorted by column. */
type Rows<Item> = Map<number, Item[]>;

/** A sparse spatial index with at most one item at each place. Tiles without an item cost nothing. */
export class PlaceIndex<Item extends { readonly place: Place }> {
  readonly #tiling: Tiling;
  /** By space, and then by range. */
  readonly #spaces = new Map<Space, Map<number, Rows<Item>>>();

  constructor(tiling: Tiling) {
    this.#tiling = tiling;
  }

  get({ space, range, column, row }: Place): Item | undefined {
    const items = this.#spaces.get(space)?.get(range)?.get(row);
    const item = items?.[firstFrom(items, column)];
    return item?.place.column === column ? item : undefined;
  }

  add(item: Item): void {
    const { space, range, column, row } = item.place;
    const ranges = this.#spaces.get(space) ?? new Map<number, Rows<Item>>();
    const rows: Rows<Item> = ranges.get(range) ?? new Map();
    const items = rows.get(row) ?? [];
    items.splice(firstFrom(items, column), 0, item);
    this.#spaces.set(space, ranges.set(range, rows.set(row, items)));
  }

  delete(item: Item): void {
    const { space, range, column, row } = item.place;
    const ranges = this.#spaces.get(space);
    const rows = ranges?.get(range);
    const items = rows?.get(row);
    if (!ranges || !rows || !items) return;
    items.splice(firstFrom(items, column), 1);
    if (items.length === 0) rows.delete(row);
    if (rows.size === 0) ranges.delete(range);
    if (ranges.size === 0) this.#spaces.delete(space);
  }

  /** The items of the same space that are within the place's range, or that have the place within theirs. */
  near(place: Place): Item[] {
    const found: Item[] = [];
    for (const [itemRange, rows] of this.#spaces.get(place.space) ?? []) {
      const range = Math.max(itemRange, place.range);
      const columns = this.#tiling.columnsAround(place.column, range);
      for (const [firstRow, lastRow] of this.#tiling.rowsAround(place.row, range)) {
        for (let row = firstRow; row <= lastRow; row++) {
          const items = rows.get(row);
          if (!items) continue;
          for (const [first, last] of columns) {
            let i = firstFrom(items, first);
            while (i < items.length && items[i].place.column <= last) found.push(items[i++]);
          }
        }
      }
    }
    return found;
  }

  /** The items on a tile, whatever their range. */
  onTile(place: Place): Item[] {
    const ranges = [...(this.#spaces.get(place.space)?.keys() ?? [])];
    return ranges.flatMap((range) => this.get({ ...place, range }) ?? []);
  }

  inSpace(space: Space): Item[] {
    const found: Item[] = [];
    for (const rows of this.#spaces.get(space)?.values() ?? [])
      for (const items of rows.values()) for (const item of items) found.push(item);
    return found;
  }

  all(): Item[] {
    return [...this.#spaces.keys()].flatMap((space) => this.inSpace(space));
  }
}

/** Binary search: the index of the first item at or past a column. */
function firstFrom(items: readonly { readonly place: Place }[], column: number): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (items[middle].place.column < column) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Orders the places of one space by range, then row, then column. */
export function compareByRow(a: Place, b: Place): number {
  return a.range - b.range || a.row - b.row || a.column - b.column;
}
