import { show } from '../errors.js';
import { isFailure, isNoDelay, isWholeNumber, isWord } from './cells.js';
import { findEnds, joinEnd, namesEnds } from './ends.js';
import { speaksOfDelay } from './fields.js';
import { checkNoIsland, splitFooter } from './footer.js';
import { fileError, type Listing } from './listing.js';
import { findField, plainName } from './names.js';
import { looksNumeric } from './numbers.js';
import type { ParseOptions } from './options.js';
import { type Row, SAMPLE_ROWS } from './rows.js';
import { checkWidth, type Table, trimColumns } from './table.js';

/** Whether a row names the ends of a link. Numbers in the options are the places of columns in a table without a header. */
export function isLinkHeader(cells: readonly string[], options: ParseOptions): boolean {
  return namesEnds(cells, namesColumnsByNumber(options) ? {} : options);
}

function namesColumnsByNumber({ source, target, delay }: ParseOptions): boolean {
  return [source, target, delay].some((asked) => /^[\d,]+$/.test(String(asked)));
}

/** Whether the options, a table's header or its shape speak of links rather than of a matrix. */
export function isLinkList(table: Table, options: ParseOptions): boolean {
  const rows = trimColumns(table.rows.slice(0, SAMPLE_ROWS));
  const [{ cells: header }] = rows;
  if (options.source !== undefined || options.target !== undefined || namesEnds(header, options))
    return true;
  if (options.labels !== undefined) return false;
  const below = new Set(
    rows.slice(1).flatMap(({ cells }) => (cells.join() === header.join() ? [] : cells)),
  );
  if (isHeader(header) && header.filter((name) => isWord(name) && below.has(name)).length > 1)
    return false;
  const hasTwoNames = ({ cells }: Row): boolean =>
    cells.length > 2 && cells.filter(isWord).length > 1;
  return (
    // The corner of a matrix may well say `RTT`, and each of its columns too.
    header.slice(1).filter((name) => speaksOfDelay(name) && name.toLowerCase() !== 'ms').length ===
      1 ||
    header
      .slice(1)
      .some((name) => ['delay', 'latency', 'rtt', 'ping', 'weight'].includes(plainName(name))) ||
    (options.delay !== undefined && findField(header, options.delay) >= 0) ||
    (rows.slice(0, 3).every(hasTwoNames) && (rows.length > 1 || !isHeader(header))) ||
    isNumberedList(rows)
  );
}

/** Three columns of numbers, the first two whole. With few rows they may as well be a matrix. */
function isNumberedList(rows: readonly Row[]): boolean {
  const isLink = ({ cells }: Row): boolean =>
    cells.length === 3 && isWholeNumber(cells[0]) && isWholeNumber(cells[1]) && !isWord(cells[2]);
  if (!rows.every(isLink)) return false;
  // The rows of a matrix of three nodes, which may have a row of labels above them.
  const square = rows.length === 4 ? rows.slice(1) : rows;
  if (rows.length > 4 || (rows.length === 4 && !hasEmptyDiagonal(square))) return true;
  if (hasEmptyDiagonal(square)) return false;
  throw fileError(
    "these numbers may be a matrix, or links between numbered nodes. Say `format: 'matrix'` or `format: 'links'`.",
    rows[0].line,
  );
}

function hasEmptyDiagonal(rows: readonly Row[]): boolean {
  return rows.every(({ cells }, i) => isNoDelay(cells[i]));
}

function isHeader(cells: readonly string[]): boolean {
  return !cells.some(looksNumeric) && !cells.slice(2).every(isFailure);
}

/** One link a row. Without a header, three columns are its ends and its delay, and more are numbered from 1. */
export function readLinkList(table: Table, options: ParseOptions): Listing {
  const all = trimColumns(table.rows);
  const [{ cells: first, line }] = all;
  const hasHeader = isHeader(first) || isLinkHeader(first, options);
  const header = hasHeader ? first : defaultHeader(first.length, options, line);
  // Files that were joined end to end repeat their header.
  const body = hasHeader
    ? all.filter(({ cells }) => cells.some((cell, i) => cell !== header[i]))
    : all;
  const holdsText = (column: number): boolean =>
    body.some(({ cells }) => isWord(cells[column] ?? ''));
  const ends = findEnds(header, holdsText, options, line);
  const endColumns = ends.flat();
  const columns = [...header.keys()].filter((i) => !endColumns.includes(i));

  const isLink = ({ cells }: Row): boolean =>
    cells.length === header.length &&
    endColumns.every((i) => cells[i] !== '') &&
    (columns.length === 0 || columns.some((i) => !isWord(cells[i]) && cells[i] !== ''));
  const { rows, notes } = splitFooter(body, isLink, endColumns, options);
  const links = rows.map((row) => {
    const { cells, line: at } = row;
    checkWidth(row, header);
    const blank = endColumns.find((i) => cells[i] === '');
    if (blank !== undefined) throw fileError(`the column ${show(header[blank])} is empty.`, at);
    const [source, target] = ends.map((end) => joinEnd(end.map((i) => cells[i])));
    return { source, target, directed: true, at, values: columns.map((i) => cells[i]) };
  });
  if (options.footer !== 0) checkNoIsland(links, options.footer ?? 0);
  const [source, target] = ends.map((end) => end.map((i) => header[i]));
  return {
    kind: 'probes',
    nodes: [],
    links,
    fields: columns.map((i) => header[i]),
    countedIn: 'line',
    delimiter: table.delimiter,
    ends: { source, target },
    notes: hasHeader ? notes : ['The table has no header.', ...notes],
  };
}

function defaultHeader(width: number, options: ParseOptions, line: number): string[] {
  if (namesColumnsByNumber(options)) return Array.from({ length: width }, (_, i) => String(i + 1));
  if (width <= 3) return ['source', 'target', 'delay'].slice(0, width);
  throw fileError(
    `the table has ${width} columns and no header. Give it one such as source,target,delay,cost, or name the columns by their numbers from 1, with \`source\`, \`target\` and \`delay\`.`,
    line,
  );
}
