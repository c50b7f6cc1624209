// From delimited text to rows of cells.
import Papa from 'papaparse';
import { fileError } from '../listing.js';
import { findDelimiter } from './delimiter.js';

export interface Row {
  readonly line: number;
  /** The cells, without the spaces round them. */
  readonly cells: readonly string[];
}

export const SAMPLE_ROWS = 20;
/** No row is longer. One that seems to be has a quote that is never closed. */
const MAX_ROW_LENGTH = 2 ** 22;
/** A line under the header of a Markdown table, or round one that a terminal has printed. */
const RULE = /^(?=.*[|+])(?=.*(?:--|:-|-:))[\s|+:=-]+$|^\s*\|(?:\s*-\s*\|)+\s*$/;
/** A `#` before a space, or one of InfluxDB's annotations. A `#` before anything else may begin an id. */
const COMMENT = /^(?:#+(?: .*)?|#(?:group|datatype|default)[,;\t].*)$/m;

/** Splits text that comes in pieces into its rows, but for those that are empty or comments. */
export class RowSplitter {
  /** A space stands for any run of white space. */
  readonly delimiter: string;
  readonly #newline: '\n' | '\r';
  /** How a table that is not CSV splits one line. */
  readonly #splitLine: ((line: string) => string[]) | undefined;
  /** The text of a row that has not ended yet, and the number of its first line. */
  #rest = '';
  #line = 1;

  /** `head` is the start of the text, which must be given to `split` too. */
  constructor(head: string, isHeader: (cells: readonly string[]) => boolean, delimiter?: string) {
    if (head.includes('\0'))
      throw fileError(
        "The file is not UTF-8 text: it holds NUL bytes. If it is UTF-16, say `encoding: 'utf-16le'`.",
      );
    const lines = head.split(/\r\n?|\n/).filter((line) => !COMMENT.test(line));
    const isDrawn = (delimiter ?? '|') === '|' && lines.some((line) => RULE.test(line));
    this.delimiter = delimiter ?? (isDrawn ? '|' : findDelimiter(lines, isHeader));
    this.#newline = head.includes('\n') || !head.includes('\r') ? '\n' : '\r';
    const isBold = (line: string): boolean => /^\s*\|.*\|\s*$/.test(line) && line.includes('**');
    if (isDrawn || (this.delimiter === '|' && lines.some(isBold))) {
      const hasFrame = lines.every((line) => !line.includes('|') || /^\s*[|+]/.test(line));
      this.#splitLine = (line) => splitMarkdown(line, hasFrame);
    } else if (this.delimiter === ' ') this.#splitLine = splitAtSpaces;
  }

  /** The rows that end in this piece of the text. */
  split(piece: string, isLast: boolean): Row[] {
    const text = this.#rest + piece;
    const end = isLast ? text.length : text.lastIndexOf(this.#newline) + 1;
    this.#rest = text.slice(end);
    const lines = text.slice(0, end);
    const splitLine = this.#splitLine;
    const rows = splitLine
      ? lines
          .split(this.#newline)
          .slice(0, isLast ? undefined : -1)
          .map((line) => ({ line: this.#line++, cells: COMMENT.test(line) ? [] : splitLine(line) }))
      : this.#parse(lines, isLast);
    if (this.#rest.length > MAX_ROW_LENGTH)
      throw fileError(
        `the row is longer than ${MAX_ROW_LENGTH} characters. Is a quoted cell not closed?`,
        this.#line,
      );
    return rows.filter(({ cells }) => cells.some(Boolean));
  }

  #parse(lines: string, isLast: boolean): Row[] {
    const text = tidy(lines, this.delimiter);
    const parser = new Papa.Parser({ delimiter: this.delimiter, newline: this.#newline });
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, !isLast);
    if (!isLast) this.#rest = text.slice(meta.cursor) + this.#rest;
    const hasQuotes = text.includes('"');
    const rows = data.map((cells) => {
      const line = this.#line++;
      for (let i = 0; i < cells.length; i++) {
        if (hasQuotes && cells[i].includes(this.#newline))
          this.#line += cells[i].split(this.#newline).length - 1;
        cells[i] = cells[i].trim();
      }
      return { line, cells };
    });
    if (errors.length > 0)
      throw fileError(
        'a quoted cell is not closed properly. Is the file cut short?',
        rows[errors[0].row ?? 0]?.line ?? this.#line,
      );
    return rows;
  }
}

/** Removes comments, and the spaces before a quoted cell, which the CSV parser would take for text. What is in quotes stays. */
function tidy(text: string, delimiter: string): string {
  if (!text.includes('#') && !text.includes(' "')) return text;
  const start = `(^|\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')})`;
  return text.replace(
    new RegExp(`${start} *((?:"[^"]*(?:"|$(?![^])))+)|${COMMENT.source}`, 'gm'),
    '$1$2',
  );
}

function splitAtSpaces(line: string): string[] {
  if (!line.includes('"')) return line.match(/\S+/g) ?? [];
  return Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([cell, quoted]) => quoted ?? cell);
}

/** Lines without a `|` are the prose round the table. */
function splitMarkdown(line: string, hasFrame: boolean): string[] {
  if (!line.includes('|') || RULE.test(line)) return [];
  const inner = hasFrame ? line.trim().replace(/^\||(?<!\\)\|$/g, '') : line;
  return inner.split(/(?<!\\)\|/).map((cell) =>
    cell
      .trim()
      .replace(/^(\*\*|__|\*|`)([^*`].*)\1$/, '$2')
      .replace(/\\([|_*])/g, '$1'),
  );
}
