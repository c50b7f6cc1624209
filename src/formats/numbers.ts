import { show } from '../errors.js';
import { fileError } from './listing.js';
import type { ParseOptions } from './options.js';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A number as people type it: marks and spaces among the digits, and perhaps a currency or a unit of time. */
const TYPED =
  /^(?:(\p{Sc}) ?)?([+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]{0,40}?(?:e[+-]?\d+)?)\s?(\p{Sc}|[nuµμm]?s(?:ecs?)?|(?:nano|micro|milli)?seconds?)?$/iu;
/** One mark that may as well set off thousands as begin three decimals. */
const EITHER_WAY = /^[+\-−]?[1-9]\d{0,2}[.,]\d{3}$/;
const POSITIVE = /^[^-−]*[1-9]/;
const IP_ADDRESS = /^\d+(?:\.\d+){3}$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}(?:[.,'’ \u00a0\u202f]\d{3})+$/;

/** The number that text spells, strictly: not '', '0x10' or 'Infinity'. Other values stay as they are. */
export function decimal(value: unknown): unknown {
  return typeof value === 'string' && DECIMAL.test(value.trim()) ? Number(value) : value;
}

export function looksNumeric(cell: string): boolean {
  return TYPED.test(cell) && !IP_ADDRESS.test(cell);
}

/** The currency or the unit that stands beside a number, as it is written. */
export function unitOf(cell: unknown): string | undefined {
  if (typeof cell !== 'string' || DECIMAL.test(cell)) return undefined;
  const [, before, , after] = TYPED.exec(cell) ?? [];
  return before ?? after;
}

/**
 * Makes the reader for cells of one kind, which must agree on their decimal mark. It drops any unit, and
 * a cell that is no number comes back as it is.
 */
export function numberReader<Item>(
  items: Iterable<Item>,
  cellOf: (item: Item) => unknown,
  lineOf: (item: Item) => number | undefined,
  {
    delimiter,
    decimal: stated,
  }: Pick<ParseOptions, 'decimal'> & { readonly delimiter?: string | undefined },
): (cell: unknown) => unknown {
  const evidence: { '.'?: string; ','?: string } = {};
  let doubtful: { cell: string; line: number | undefined } | undefined;
  let dotted: typeof doubtful;
  /** Whether, between semicolons, a number above 0 has no mark. */
  let hasWhole = false;
  for (const item of items) {
    const cell = cellOf(item);
    const digits = typeof cell === 'string' ? TYPED.exec(cell)?.[2] : undefined;
    if (typeof cell !== 'string' || digits === undefined) continue;
    hasWhole ||= delimiter === ';' && !/[.,]/.test(digits) && POSITIVE.test(digits);
    const mark = digits.lastIndexOf(',') > digits.lastIndexOf('.') ? ',' : '.';
    if (EITHER_WAY.test(digits)) {
      if (mark === ',') doubtful ??= { cell, line: lineOf(item) };
      else dotted ??= { cell, line: lineOf(item) };
    } else if (digits.includes(mark) && digits.indexOf(mark) === digits.lastIndexOf(mark)) {
      evidence[mark] ??= cell;
      if (evidence['.'] && evidence[',']) {
        throw fileError(
          `${show(evidence['.'])} has a decimal point and ${show(evidence[','])} a decimal comma. Use one mark throughout.`,
          lineOf(item),
        );
      }
    }
  }

  let mark = evidence[','] ? ',' : '.';
  if (stated) mark = stated === 'comma' ? ',' : '.';
  else if (doubtful && !evidence['.'] && !evidence[',']) {
    // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    if (delimiter !== ';') {
      throw fileError(
        `the comma in ${show(doubtful.cell)} may mark decimals or thousands. Say \`decimal: 'comma'\` or \`decimal: 'point'\`.`,
        doubtful.line,
      );
    }
    mark = ',';
  } else if (dotted && hasWhole && !evidence['.'] && !evidence[',']) {
    throw fileError(
      `the point in ${show(dotted.cell)} may mark decimals or thousands. Say \`decimal: 'point'\` or \`decimal: 'comma'\`.`,
      dotted.line,
    );
  }
  return (cell) => (typeof cell === 'string' ? readTyped(cell, mark) : cell);
}

function readTyped(cell: string, mark: string): unknown {
  if (mark === '.' && DECIMAL.test(cell)) return Number(cell);
  const digits = TYPED.exec(cell)?.[2].replace('−', '-');
  if (digits === undefined) return cell;
  const [whole, ...decimals] = digits.split(mark);
  const plain = [GROUPED.test(whole) ? whole.replace(/[^\d+-]/g, '') : whole, ...decimals].join(
    '.',
  );
  return DECIMAL.test(plain) && (GROUPED.test(whole) || !whole.includes('.'))
    ? Number(plain)
    : cell;
}
