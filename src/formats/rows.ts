// From delimited text to rows of cells.
import Papa from 'papaparse';
import { fileError } from './listing.js';
import { looksNumeric } from './numbers.js';

export interface Row {
  readonly line: number;
  /** Without the spaces round them. */
  readonly cells: readonly string[];
}

/** A comma comes last, since it may be a decimal mark beside any of the others. */
const DELIMITERS = ['\t', ';', '|', ','];
export const SAMPLE_ROWS = 20;
/** A line under the header of a Markdown table, or round one that a terminal has printed. */
const RULE = /^(?=.*[|+])(?=.*(?:--|:-|-:))[\s|+:=-]+$|^\s*\|(?:\s*-\s*\|)+\s*$/;

/** The rows that are neither empty nor comments. A space as the delimiter stands for any run of white space. */
export function splitRows(text: string): { rows: Row[]; delimiter: string } {
  const lines = text.split(/\r\n?|\n/).map((line) => (isComment(line) ? '' : line));
  const isDrawn = lines.some((line) => RULE.test(line));
  const delimiter = isDrawn ? '|' : findDelimiter(lines);
  const isFramed =
    isDrawn ||
    (delimiter === '|' && lines.some((line) => /^\s*\|.*\|\s*$/.test(line) && line.includes('**')));
  const rows = isFramed
    ? splitMarkdown(lines)
    : delimiter === ' '
      ? splitAtSpaces(lines)
      : splitAt(delimiter, lines);
  return { rows: rows.filter(({ cells }) => cells.some(Boolean)), delimiter };
}

/** The first delimiter that most rows have. Titles are at the top, so the last rows are asked. */
function findDelimiter(lines: readonly string[]): string {
  const sample = lines
    .filter((line) => line.trim() !== '')
    .slice(-SAMPLE_ROWS)
    .map((line) =>
      line
        .replace(/^ +| +$/g, '')
        .replace(/"([^"]*)"/g, (_, cell) => (looksNumeric(cell) ? '0' : 'text')),
    );
  const isCommon = (delimiter: string): boolean =>
    2 * sample.filter((line) => line.includes(delimiter)).length >= sample.length;
  const delimiter = DELIMITERS.find(isCommon) ?? ' ';
  if (delimiter !== ',') return delimiter;

  // The commas may be part of names or of numbers, in a table that spaces divide.
  const [byCommas, bySpaces] = [/ *, */, / +/].map((divider) => {
    const rows = sample.map((line) => line.split(divider));
    return {
      withNumbers: rows.filter((cells) =>
        cells.some((cell) => !cell.includes(' ') && looksNumeric(cell)),
      ).length,
      isEven: rows.every(({ length }) => length === rows[0].length && length > 2),
    };
  });
  const hasCommaAtEdge = sample.some((line) => /(?:^| ),|,(?: |$)/.test(line));
  const fitsSpaces = bySpaces.isEven && !hasCommaAtEdge && bySpaces.withNumbers > 0;
  return fitsSpaces && (!byCommas.isEven || bySpaces.withNumbers > byCommas.withNumbers)
    ? ' '
    : ',';
}

/** A `#` before a space. One before anything else may begin an id. */
function isComment(line: string): boolean {
  return /^#+(?: |$)/.test(line);
}

function splitAtSpaces(lines: readonly string[]): Row[] {
  return lines.map((line, i) => ({
    line: i + 1,
    cells: Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([cell, quoted]) => quoted ?? cell),
  }));
}

/** Lines without a `|` are the prose round the table. */
function splitMarkdown(lines: readonly string[]): Row[] {
  const hasFrame = lines.every((line) => !line.includes('|') || /^\s*[|+]/.test(line));
  return lines.map((line, i) => {
    if (!line.includes('|') || RULE.test(line)) return { line: i + 1, cells: [] };
    const inner = hasFrame ? line.trim().replace(/^\||(?<!\\)\|$/g, '') : line;
    const cells = inner.split(/(?<!\\)\|/).map((cell) =>
      cell
        .trim()
        .replace(/^(\*\*|__|\*|`)([^*`].*)\1$/, '$2')
        .replace(/\\([|_*])/g, '$1'),
    );
    return { line: i + 1, cells };
  });
}

function splitAt(delimiter: string, lines: readonly string[]): Row[] {
  // The parser takes a quote for one only at the very start of a cell.
  const spaceBeforeQuote = new RegExp(`(^|[${delimiter}]) +"`, 'g');
  const tidy = lines.map((line) => line.replace(spaceBeforeQuote, '$1"'));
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
