import { show } from '../../errors.js';
import { isFailure, isNoDelay, isWholeNumber, isWord } from '../cells/kinds.js';
import { findField, plainName } from '../cells/names.js';
import { looksNumeric } from '../cells/numbers.js';
import { unitIn } from '../cells/units.js';
import { type EndColumns, findEnds, joinEnd, namesEnds } from '../links/ends.js';
import { speaksOfDelay } from '../links/fields.js';
import { RowFilter } from '../links/row-filter.js';
import { fileError, type ListedLink, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { splitFooter } from './footer.js';
import { type Row, SAMPLE_ROWS } from './rows.js';
import { checkWidth, filledColumns, type Table, trimColumns } from './table.js';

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
export class LinkList {
  readonly #options: ParseOptions;
  readonly #delimiter: string;
  /** The columns that the first rows fill. */
  readonly #span: readonly [from: number, until: number];
  readonly #header: readonly string[];
  readonly #hasHeader: boolean;
  readonly #filter: RowFilter;
  readonly #ends: EndColumns;
  readonly #valueColumns: readonly number[];
  /** The names of those columns, each with the unit that a row below the header gives it. */
  readonly #fields: readonly string[];
  /** All that has stood in the columns of the ends. A last row with one of these is no footer. */
  readonly #names = new Set<string>();

  /** `sample` is the start of the table. Its rows must be given to `list` too. */
  constructor(sample: Table, options: ParseOptions) {
    const rows = trimColumns(sample.rows);
    const [{ cells: first, line }] = rows;
    this.#options = options;
    this.#delimiter = sample.delimiter;
    this.#span = filledColumns(sample.rows);
    this.#hasHeader = isHeader(first) || isLinkHeader(first, options);
    this.#header = this.#hasHeader ? first : defaultHeader(first.length, options, line);
    this.#filter = new RowFilter(options.where, this.#header);
    const holdsText = (column: number): boolean =>
      rows.some(({ cells }) => !this.#isHeaderRow(cells) && isWord(cells[column] ?? ''));
    this.#ends = findEnds(this.#header, holdsText, options, line);
    this.#valueColumns = [...this.#header.keys()].filter((i) => !this.#ends.flat().includes(i));
    const units = rows[1] && this.#isUnitsRow(rows[1].cells) ? rows[1].cells : [];
    this.#fields = this.#valueColumns.map((i) => {
      const [name, unit] = [this.#header[i], unitIn(units[i] ?? '')];
      return unit && unit !== unitIn(name) ? `${name} (${unit})` : name;
    });
  }

  /** The links of the next rows. The last ones may end in a footer. */
  list(next: readonly Row[], isLast: boolean): Listing {
    const [header, columns] = [this.#header, this.#valueColumns];
    const endColumns = this.#ends.flat();
    // Files that were joined end to end repeat their header.
    const body = next
      .map((row) => this.#trimmed(row))
      .filter(({ cells }) => !this.#isHeaderRow(cells) && !this.#isUnitsRow(cells));
    const isLink = ({ cells }: Row): boolean =>
      cells.length === header.length &&
      endColumns.every((i) => cells[i] !== '') &&
      (columns.length === 0 || columns.some((i) => !isWord(cells[i]) && cells[i] !== ''));
    const { rows, notes } = isLast
      ? splitFooter(body, isLink, endColumns, this.#options, this.#names)
      : { rows: body, notes: [] };
    const [sourceColumns, targetColumns] = this.#ends;
    const links: ListedLink[] = [];
    for (const row of rows) {
      const { cells, line: at } = row;
      checkWidth(row, header);
      // A cell may be a slice of a long text, which a copy lets go.
      for (const i of endColumns)
        if (!this.#names.has(cells[i])) this.#names.add(structuredClone(cells[i]));
      if (!this.#filter.accepts(cells)) continue;
      const source = this.#idIn(row, sourceColumns);
      const target = this.#idIn(row, targetColumns);
      links.push({ source, target, directed: true, at, values: columns.map((i) => cells[i]) });
    }
    if (isLast)
      notes.unshift(
        ...(this.#hasHeader ? [] : ['The table has no header.']),
        ...this.#filter.finish(),
      );
    const [source, target] = this.#ends.map((end) => end.map((i) => header[i]));
    return {
      kind: 'probes',
      nodes: [],
      links,
      fields: this.#fields,
      countedIn: 'line',
      delimiter: this.#delimiter,
      ends: { source, target },
      notes,
    };
  }

  #isHeaderRow(cells: readonly string[]): boolean {
    return this.#hasHeader && cells.every((cell, i) => cell === this.#header[i]);
  }

  /** Whether a row names no node, and has a unit of time where others have a number. */
  #isUnitsRow(cells: readonly string[]): boolean {
    const [source, target] = this.#ends;
    return (
      cells[source[0]] === '' &&
      cells[target[0]] === '' &&
      !cells.some(looksNumeric) &&
      cells.some(unitIn)
    );
  }

  /** A row that has something outside the span stays whole, and so is refused for its width. */
  #trimmed(row: Row): Row {
    const [from, until] = this.#span;
    const { line, cells } = row;
    if (from === 0 && cells.length <= until) return row;
    return cells.some((cell, i) => cell && (i < from || i >= until))
      ? row
      : { line, cells: cells.slice(from, until) };
  }

  #idIn({ cells, line }: Row, columns: readonly number[]): string {
    for (const i of columns)
      if (cells[i] === '') throw fileError(`the column ${show(this.#header[i])} is empty.`, line);
    return columns.length === 1 ? cells[columns[0]] : joinEnd(columns.map((i) => cells[i]));
  }
}

function defaultHeader(width: number, options: ParseOptions, line: number): string[] {
  if (namesColumnsByNumber(options)) return Array.from({ length: width }, (_, i) => String(i + 1));
  if (width <= 3) return ['source', 'target', 'delay'].slice(0, width);
  throw fileError(
    `the table has ${width} columns and no header. Give it one such as source,target,delay,cost, or name the columns by their numbers from 1, with \`source\`, \`target\` and \`delay\`.`,
    line,
  );
}
