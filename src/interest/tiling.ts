import { ArborcastError, show } from '../errors.js';
import {
  BOOLEAN,
  checkOptions,
  NOT_NEGATIVE,
  POSITIVE,
  POSITIVE_COUNT,
  type Rules,
  required,
  wholeBetween,
} from '../options.js';

export interface GridOptions {
  /** The side of a tile, in the game's units. */
  readonly tileSize: number;
  /** How many tiles a player sees in each direction beyond its own. Default: 1. */
  readonly range?: number | undefined;
  /** How far past a border a player must go to change tile, in the game's units. Default: a tenth of a tile. */
  readonly hysteresis?: number | undefined;
  /** The size of a bounded map in tiles, counted from 0. A position outside it counts as on its edge. */
  readonly columns?: number | undefined;
  readonly rows?: number | undefined;
  /** Whether a bounded map wraps round at its edges. */
  readonly torus?: boolean | undefined;
}

/** The greatest range, in tiles. */
export const MAX_RANGE = 50;
/** The most tiles each way from the origin. */
const MAX_TILES = 2 ** 24;

/** The number of subtiles along each side of a tile. */
export const SUBTILES = 16;

export const GRID_RULES: Rules<GridOptions> = {
  tileSize: required(POSITIVE),
  range: wholeBetween(0, MAX_RANGE),
  hysteresis: NOT_NEGATIVE,
  columns: POSITIVE_COUNT,
  rows: POSITIVE_COUNT,
  torus: BOOLEAN,
};

export interface Tile {
  readonly column: number;
  readonly row: number;
}

/** The first and the last of some columns or rows. */
export type Interval = readonly [first: number, last: number];

/** A tile's name, such as `3,-2`. */
export function tileName(column: number, row: number): string {
  return `${column},${row}`;
}

/** The tile with a name, if it is one. */
export function parseTileName(name: string): Tile | undefined {
  const [column, row] = String(name).split(',').map(Number);
  return Number.isInteger(column) && Number.isInteger(row) && name === tileName(column, row)
    ? { column, row }
    : undefined;
}

/** The geometry of a grid of square tiles. It has no state. */
export class Tiling {
  readonly range: number;
  readonly #size: number;
  readonly #margin: number;
  readonly #columns: number;
  readonly #rows: number;
  readonly #torus: boolean;

  constructor(options: GridOptions) {
    checkOptions('The grid', options, GRID_RULES);
    const { tileSize, range = 1, hysteresis = tileSize / 10, torus = false } = options;
    const { columns = Infinity, rows = Infinity } = options;
    if (torus && (columns === Infinity || rows === Infinity)) {
      throw new ArborcastError('INVALID_OPTION', 'A torus needs both columns and rows.');
    }
    if (hysteresis >= tileSize) {
      throw new ArborcastError('INVALID_OPTION', 'hysteresis must be less than tileSize.');
    }
    this.range = range;
    this.#size = tileSize;
    this.#margin = hysteresis;
    this.#columns = columns;
    this.#rows = rows;
    this.#torus = torus;
  }

  /** The tile of a position, for someone who was on `current`. That very object comes back if they stay. */
  locate(x: number, y: number, current?: Tile): Tile {
    const column = this.#along(x, this.#columns, current?.column);
    const row = this.#along(y, this.#rows, current?.row);
    return column === current?.column && row === current.row ? current : { column, row };
  }

  /** A coordinate in whole sixteenths of a tile. */
  toSubtiles(coordinate: number): number {
    return Math.floor((coordinate / this.#size) * SUBTILES) | 0;
  }

  /** The tile of a position in sixteenths of a tile, without hysteresis. */
  tileUnder(subtileX: number, subtileY: number): Tile {
    const scale = this.#size / SUBTILES;
    return this.locate((subtileX + 0.5) * scale, (subtileY + 0.5) * scale);
  }

  /** The number of king's moves between two tiles. */
  distance(from: Tile, column: number, row: number): number {
    const across = Math.abs(from.column - column);
    const down = Math.abs(from.row - row);
    return this.#torus
      ? Math.max(Math.min(across, this.#columns - across), Math.min(down, this.#rows - down))
      : Math.max(across, down);
  }

  /** How many columns the second tile is past the first; on a torus, by the shorter way. */
  columnsBetween(from: Tile, to: Tile): number {
    return this.#between(to.column - from.column, this.#columns);
  }

  /** How many rows the second tile is past the first; on a torus, by the shorter way. */
  rowsBetween(from: Tile, to: Tile): number {
    return this.#between(to.row - from.row, this.#rows);
  }

  /** The columns within `range` of one, as one or, on a torus, two ascending intervals. */
  columnsAround(column: number, range: number): Interval[] {
    return this.#intervals(column, range, this.#columns);
  }

  /** The rows within `range` of one, as one or, on a torus, two ascending intervals. */
  rowsAround(row: number, range: number): Interval[] {
    return this.#intervals(row, range, this.#rows);
  }

  /** The tiles other than its own on which hysteresis could hold something at a position. */
  tilesThatMayHold(x: number, y: number, own: Tile): Tile[] {
    const columns = this.#indicesThatMayHold(x, this.#columns, own.column);
    const rows = this.#indicesThatMayHold(y, this.#rows, own.row);
    if (columns.length + rows.length === 2) return [];
    return rows.flatMap((row) => columns.map((column) => ({ column, row }))).slice(1);
  }

  /** Visits each tile within range of `centre` once, except those within range of `except`. */
  forEachAround(
    centre: Tile,
    except: Tile | undefined,
    visit: (column: number, row: number) => void,
  ): void {
    const columns = this.#span(centre.column, this.#columns);
    for (const row of this.#span(centre.row, this.#rows)) {
      for (const column of columns) {
        if (!except || this.distance(except, column, row) > this.range) visit(column, row);
      }
    }
  }

  #between(difference: number, count: number): number {
    return this.#torus ? difference - count * Math.round(difference / count) : difference;
  }

  #intervals(centre: number, range: number, count: number): Interval[] {
    if (!this.#torus) return [[centre - range, centre + range]];
    if (2 * range + 1 >= count) return [[0, count - 1]];
    const [first, last] = [wrap(centre - range, count), wrap(centre + range, count)];
    return first <= last
      ? [[first, last]]
      : [
          [0, last],
          [first, count - 1],
        ];
  }

  /** Along one axis: `own`, and then those of its neighbours that reach the coordinate. */
  #indicesThatMayHold(coordinate: number, count: number, own: number): number[] {
    const indices = [own];
    for (let step = -1; step <= 1; step += 2) {
      const index = this.#torus ? wrap(own + step, count) : own + step;
      if (!indices.includes(index) && this.#along(coordinate, count, index) === index)
        indices.push(index);
    }
    return indices;
  }

  #span(centre: number, count: number): number[] {
    const span: number[] = [];
    for (let i = centre - this.range; i <= centre + this.range && span.length < count; i++) {
      if (this.#torus) span.push(wrap(i, count));
      else if (count === Infinity || (i >= 0 && i < count)) span.push(i);
    }
    return span;
  }

  /** Each axis has its own hysteresis, so that walking along a border never crosses it. */
  #along(coordinate: number, count: number, current: number | undefined): number {
    const position = typeof coordinate === 'number' ? coordinate / this.#size : Number.NaN;
    if (!(Math.abs(position) < MAX_TILES)) {
      throw new ArborcastError(
        'INVALID_POSITION',
        `A coordinate must be a finite number within ${MAX_TILES} tiles of 0, not ${show(coordinate)}.`,
      );
    }
    if (current !== undefined) {
      const size = this.#size;
      const margin = this.#margin;
      const offset = coordinate - current * size;
      const into = this.#torus ? wrap(offset + margin, count * size) - margin : offset;
      if (into >= -margin && into < size + margin) return current;
    }
    const index = Math.floor(position) | 0;
    if (this.#torus) return wrap(index, count);
    return count === Infinity ? index : Math.max(0, Math.min(count - 1, index));
  }
}

function wrap(value: number, count: number): number {
  return ((value % count) + count) % count;
}
