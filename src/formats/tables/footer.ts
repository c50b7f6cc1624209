// Rows at the end of a table that are not data, told by their shape.
import { showAll } from '../../errors.js';
import type { ParseOptions } from '../options.js';
import type { Row } from './rows.js';

/**
 * Leaves out the last rows while they are no data and name no node, unless the options say where the data ends.
 * A row that begins like one above it has been cut short, and stays to be refused.
 */
export function splitFooter(
  all: readonly Row[],
  isData: (row: Row) => boolean,
  nameColumns: readonly number[],
  { footer }: ParseOptions,
  earlierNames: Iterable<string> = [],
): { rows: readonly Row[]; notes: string[] } {
  const last = all.findLastIndex(isData);
  if (footer !== undefined || last < 0 || last === all.length - 1) return { rows: all, notes: [] };
  const data = all.slice(0, last + 1);
  const names = new Set([
    ...earlierNames,
    ...data.flatMap(({ cells }) => nameColumns.map((i) => cells[i])),
  ]);
  const belongs = ({ cells }: Row): boolean =>
    nameColumns.some((i) => names.has(cells[i])) ||
    (cells[0] !== '' &&
      cells.length < data[last].cells.length &&
      data.some((row) => row.cells[0].startsWith(cells[0])));
  const end =
    Math.max(
      last,
      all.findLastIndex((row, i) => i > last && belongs(row)),
    ) + 1;
  const texts = all.slice(end).map(({ cells }) => cells.filter(Boolean).join(' '));
  return {
    rows: all.slice(0, end),
    notes: texts.length > 0 ? [`Left out below the table: ${showAll(texts, 3)}.`] : [],
  };
}
