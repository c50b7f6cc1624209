// Rows at the end of a table that are not data, told by their shape.
import { show, showAll } from '../errors.js';
import { fileError, type ListedLink } from './listing.js';
import type { ParseOptions } from './options.js';
import type { Row } from './rows.js';

const MAX_FOOTER_ROWS = 10;

/**
 * Leaves out the last rows while they are no data and name no node, unless the options say where the data ends.
 * A row that begins like one above it has been cut short, and stays to be refused.
 */
export function splitFooter(
  all: readonly Row[],
  isData: (row: Row) => boolean,
  nameColumns: readonly number[],
  { footer }: ParseOptions,
): { rows: readonly Row[]; notes: string[] } {
  const last = all.findLastIndex(isData);
  if (footer !== undefined || last < 0 || last === all.length - 1) return { rows: all, notes: [] };
  const data = all.slice(0, last + 1);
  const names = new Set(data.flatMap(({ cells }) => nameColumns.map((i) => cells[i])));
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

/** Last rows that share no node with the rest are more likely totals or averages than links. `footer` rows have been left out already. */
export function checkNoIsland(links: readonly ListedLink[], footer: number): void {
  const firstSeen = new Map<string, number>();
  for (const [i, { source, target }] of links.entries())
    for (const id of [source, target]) if (!firstSeen.has(id)) firstSeen.set(id, i);
  let earliest = Infinity;
  for (let i = links.length - 1; i >= Math.max(3, links.length - MAX_FOOTER_ROWS); i--) {
    const { source, target, at } = links[i];
    earliest = Math.min(earliest, firstSeen.get(source) as number, firstSeen.get(target) as number);
    if (earliest < i) continue;
    throw fileError(
      `${show(source)} and ${show(target)} have no link to the nodes above, so this may be a summary. Say \`footer: ${footer + links.length - i}\` to leave it out, or \`footer: 0\` if they are nodes.`,
      at,
    );
  }
}
