import { isWord } from '../cells/kinds.js';
import { fileError } from '../listing.js';
import { type Row, SAMPLE_ROWS } from './rows.js';

/** Delimited text, without its titles, comments and empty rows. */
export interface Table {
  readonly rows: readonly Row[];
  /** A space stands for any run of white space. */
  readonly delimiter: string;
}

/** The rows from the first that `isHeader` recognises, or else from below the titles. */
export function belowTitles(
  rows: readonly Row[],
  isHeader: (cells: readonly string[]) => boolean,
): Row[] {
  // A title may name columns too, but hardly in as many cells as the rows have.
  const headers = rows.slice(0, SAMPLE_ROWS).filter(({ cells }) => isHeader(cells));
  const width = rows[Math.min(SAMPLE_ROWS, rows.length - 1)]?.cells.length;
  const header = headers.find(({ cells }) => cells.length === width) ?? headers[0];
  const first = header ? rows.indexOf(header) : rows.findIndex((_, i) => !isTitle(rows, i));
  if (first < 0) throw fileError('The file holds no table of delays or links.');
  return rows.slice(first);
}

/** A single word; or text of another length above a row of words, or above one that has a corner cell. */
function isTitle(rows: readonly Row[], i: number): boolean {
  const filled = (row: Row | undefined): string[] => row?.cells.filter(Boolean) ?? [];
  const here = filled(rows[i]);
  const below = filled(rows[i + 1]);
  if (!isWord(rows[i].cells[0])) return false;
  if (here.length === 1) {
    // The first row of a lower half has nothing but its label.
    const part = rows.slice(i, i + SAMPLE_ROWS);
    return part.length < 3 || !part.every((row, k) => filled(row).length === k + 1);
  }
  if (rows[i + 1]?.cells[0] === '')
    return here.length < rows[i + 1].cells.length - 1 || below.every(isWord);
  const isAsLong = here.length === below.length && here.every(isWord);
  return !isAsLong && below.length > 1 && below.every(isWord) && new Set(below).size > 1;
}

export function checkWidth({ line, cells }: Row, header: readonly string[]): void {
  if (cells.length === header.length) return;
  const cause =
    cells.length < header.length
      ? 'Is the file cut short?'
      : 'Quote cells that hold the delimiter, or name the right one with `delimiter`.';
  throw fileError(`the row has ${cells.length} cells, the header ${header.length}. ${cause}`, line);
}

/** The columns from the first to the last that is not empty from top to bottom. */
export function filledColumns(rows: readonly Row[]): [from: number, until: number] {
  let from = Infinity;
  let until = 0;
  for (const { cells } of rows) {
    from = Math.min(from, cells.findIndex(Boolean));
    until = Math.max(until, cells.findLastIndex(Boolean) + 1);
  }
  return [from, until];
}

/** The rows without the empty columns at either edge. */
export function trimColumns(rows: readonly Row[]): readonly Row[] {
  const [from, until] = filledColumns(rows);
  return rows.map(({ line, cells }) => ({ line, cells: cells.slice(from, until) }));
}
