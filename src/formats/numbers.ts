import { show } from '../errors.js';
import { fileError, type ParseOptions } from './listing.js';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A number as people type it: marks and spaces among the digits, then perhaps a unit of time. */
const TYPED = /^([+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]{0,40}?(?:e[+-]?\d+)?)\s?(ns|[uµμ]s|ms|s)?$/i;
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

/**
 * Makes the reader for cells of one kind, which must agree on their decimal mark and their unit.
 * A cell that is no number comes back as it is.
 */
export function numberReader(
  rows: Iterable<{ readonly line: number; readonly cells: readonly string[] }>,
  delimiter: string,
  options: ParseOptions,
): (cell: unknown) => unknown {
  const evidence: { '.'?: string; ','?: string } = {};
  let doubtful: { cell: string; line: number } | undefined;
  let dotted: typeof doubtful;
  /** A number above 0 without a unit; and whether, between semicolons, one has no mark. */
  let bare: typeof doubtful;
  let hasWhole = false;
  let firstWithUnit: { cell: string; unit: string } | undefined;
  for (const { line, cells } of rows) {
    for (const cell of cells) {
      const [, digits, unit] = TYPED.exec(cell) ?? [];
      if (digits === undefined) continue;
      if (!bare && !unit && POSITIVE.test(digits)) bare = { cell, line };
      hasWhole ||= delimiter === ';' && !/[.,]/.test(digits) && POSITIVE.test(digits);
      if (unit) {
        firstWithUnit ??= { cell, unit: unit.toLowerCase() };
        if (unit.toLowerCase() !== firstWithUnit.unit) {
          throw fileError(
            `${show(cell)} has another unit than ${show(firstWithUnit.cell)}. Use one unit throughout.`,
            line,
          );
        }
      }
      const mark = digits.lastIndexOf(',') > digits.lastIndexOf('.') ? ',' : '.';
      if (EITHER_WAY.test(digits)) {
        if (mark === ',') doubtful ??= { cell, line };
        else dotted ??= { cell, line };
      } else if (digits.includes(mark) && digits.indexOf(mark) === digits.lastIndexOf(mark)) {
        evidence[mark] ??= cell;
        if (evidence['.'] && evidence[',']) {
          throw fileError(
            `${show(evidence['.'])} has a decimal point and ${show(evidence[','])} a decimal comma. Use one mark throughout.`,
            line,
          );
        }
      }
    }
  }

  if (bare && firstWithUnit && firstWithUnit.unit !== 'ms')
    throw fileError(
      `${show(bare.cell)} has no unit, but ${show(firstWithUnit.cell)} has. Use one unit throughout.`,
      bare.line,
    );

  let mark = evidence[','] ? ',' : '.';
  if (options.decimal) mark = options.decimal === 'comma' ? ',' : '.';
  else if (doubtful && !evidence['.'] && !evidence[',']) {
    // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    if (delimiter !== ';') {
      throw fileError(
        `the comma in ${show(doubtful.cell)} may mark decimals or thousands. Say --decimal comma or --decimal point.`,
        doubtful.line,
      );
    }
    mark = ',';
  } else if (dotted && hasWhole && !evidence['.'] && !evidence[',']) {
    throw fileError(
      `the point in ${show(dotted.cell)} may mark decimals or thousands. Say --decimal point or --decimal comma.`,
      dotted.line,
    );
  }
  return (cell) => readTyped(cell as string, mark);
}

function readTyped(cell: string, mark: string): unknown {
  if (mark === '.' && DECIMAL.test(cell)) return Number(cell);
  const digits = TYPED.exec(cell)?.[1].replace('−', '-');
  if (digits === undefined) return cell;
  const [whole, ...decimals] = digits.split(mark);
  const plain = [GROUPED.test(whole) ? whole.replace(/[^\d+-]/g, '') : whole, ...decimals].join(
    '.',
  );
  return DECIMAL.test(plain) && (GROUPED.test(whole) || !whole.includes('.'))
    ? Number(plain)
    : cell;
}
