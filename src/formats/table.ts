import Papa from 'papaparse';
import { fileError } from './listing.js';
import { looksNumeric } from './numbers.js';

export interface Row {
  readonly line: number;
  /** Without the spaces round them. */
  readonly cells: readonly string[];
}

/** Delimited text, without its titles, comments and empty rows. */
export interface Table {
  readonly rows: readonly Row[];
  /** A space stands for any run of white space. */
  readonly delimiter: string;
}

/** A comma comes last, since it may be a decimal mark beside any of the others. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 20;

/** The table starts at the first row that `isHeader` recognises, or else below its titles. */
export function parseTable(text: string, isHeader: (cells: readonly string[]) => boolean): Table {
  if (text.includes('\0')) {
    throw fileError(
      'The file is not UTF-8 text: it holds NUL bytes. If it is UTF-16, say --encoding utf-16le.',
    );
  }
  const lines = text.split(/\r\n?|\n/);
  const delimiter = findDelimiter(lines);
  const rows = (delimiter === ' ' ? splitAtSpaces(lines) : splitAt(delimiter, lines)).filter(
    ({ cells }) => cells.some(Boolean),
  );
  // A title may name columns too, but hardly in as many cells as the rows have.
  const headers = rows.slice(0, SAMPLE_ROWS).filter(({ cells }) => isHeader(cells));
  const header =
    headers.find(({ cells }) => cells.length === rows.at(-1)?.cells.length) ?? headers[0];
  const first = header ? rows.indexOf(header) : rows.findIndex((_, i) => !isTitle(rows, i));
  if (first < 0) throw fileError('The file holds no table of delays or links.');
  return { rows: rows.slice(first), delimiter };
}

/** The first delimiter that most rows have. Titles are at the top, so the last rows are asked. */
function findDelimiter(lines: readonly string[]): string {
  const sample = lines
    .filter((line) => line.trim() !== '' && !isComment(line))
    .slice(-SAMPLE_ROWS)
    .map((line) => line.replace(/"[^"]*"/g, ''));
  const isCommon = (delimiter: string): boolean =>
    2 * sample.filter((line) => line.includes(delimiter)).length >= sample.length;
  return DELIMITERS.find(isCommon) ?? ' ';
}

/** A `#` before a space. One before anything else may begin an id. */
function isComment(line: string): boolean {
  return /^#+(?: |$)/.test(line);
}

function splitAtSpaces(lines: readonly string[]): Row[] {
  return lines.map((line, i) => ({
    line: i + 1,
    cells: isComment(line)
      ? []
      : Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([cell, quoted]) => quoted ?? cell),
  }));
}

function splitAt(delimiter: string, lines: readonly string[]): Row[] {
  // The parser takes a quote for one only at the very start of a cell.
  const spaceBeforeQuote = new RegExp(`(^|[${delimiter}]) +"`, 'g');
  const tidy = lines.map((line) => (isComment(line) ? '' : line.replace(spaceBeforeQuote, '$1"')));
  const { data, errors } = Papa.parse<string[]>(tidy.join('\n'), { delimiter, newline: '\n' });
  let next = 1;
  const rows = data.map((cells) => {
    const line = next++;
    for (const cell of cells) if (cell.includes('\n')) next += cell.split('\n').length - 1;
    return { line, cells: cells.map((cell) => cell.trim()) };
  });
  if (errors.length > 0) {
    throw fileError(
      'a quoted cell is not closed properly. Is the file cut short?',
      rows[errors[0].row ?? 0]?.line,
    );
  }
  return rows;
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
      : 'Quote cells that hold the delimiter.';
  throw fileError(`the row has ${cells.length} cells, the header ${header.length}. ${cause}`, line);
}

/** Without the columns at either edge that are empty from top to bottom. */
export function trimColumns(rows: readonly Row[]): readonly Row[] {
  let from = Infinity;
  let until = 0;
  for (const { cells } of rows) {
    from = Math.min(from, cells.findIndex(Boolean));
    until = Math.max(until, cells.findLastIndex(Boolean) + 1);
  }
  return rows.map(({ line, cells }) => ({ line, cells: cells.slice(from, until) }));
}

/** Whether a cell says that there is no measurement. */
export function isUnmeasured(cell: string): boolean {
  return /^(?:|[-–—]|#?n\/?a|null)$/i.test(cell);
}

/** Whether a cell is text that cannot stand for a measurement, good or bad. */
export function isWord(cell: string): boolean {
  return !looksNumeric(cell) && !isUnmeasured(cell) && !/^(?:nan|inf(?:inity)?)$/i.test(cell);
}

/** Whether a cell holds what the diagonal of a matrix does. */
export function isNoDelay(cell: string | undefined): boolean {
  return (
    cell !== undefined &&
    (isUnmeasured(cell) || /^(?:0(?:[.,]0*)?(?:e[+-]?\d+)?\s?\p{L}*|[x*]|nan)$/iu.test(cell))
  );
}
