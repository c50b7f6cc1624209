// A cell says roughly where within its tile something is. It takes one byte, and is enough to tell what is nearest.
import { SUBTILES, type Tile } from './tiling.js';

/** The number of cells along each side of a tile. */
export const CELLS = 8;
export const MIDDLE_CELL = (CELLS / 2) * CELLS + CELLS / 2;

/** The cell of a position in sixteenths of a tile. A position that hysteresis holds on the tile from outside counts as on its edge. */
export function cellOf(subtileX: number, subtileY: number, { column, row }: Tile): number {
  return along(subtileY, row) * CELLS + along(subtileX, column);
}

export function cellColumn(cell: number): number {
  return cell & (CELLS - 1);
}

export function cellRow(cell: number): number {
  return (cell / CELLS) | 0;
}

function along(subtile: number, tile: number): number {
  const offset = ((subtile - tile * SUBTILES) * CELLS) / SUBTILES;
  return Math.max(0, Math.min(CELLS - 1, offset | 0));
}
