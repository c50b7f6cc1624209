import { show } from '../../errors.js';
import { fileError } from '../listing.js';
import type { ParseOptions } from '../options.js';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A number as people type it: marks and spaces among the digits, and perhaps a currency or a unit of time. `<1` counts as 1. */
const TYPED =
  /^(?:(\p{Sc}) ?|< ?)?([+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]{0,40}?(?:e[+-]?\d+)?)\s?(\p{Sc}|[nuµμm]?s(?:ecs?)?|(?:nano|micro|milli)?seconds?)?$/iu;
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

/** Which mark leaves a number such as `1.234` open, until the other cells show whether it sets off decimals or thousands. */
export const DOUBT = { none: 0, '.': 1, ',': 2 } as const;

type Mark = '.' | ',';

interface Place {
  readonly cell: string;
  readonly line: number | undefined;
}

type Notation = Pick<ParseOptions, 'decimal'> & { readonly delimiter?: string | undefined };

/** Reads cells of one kind, which must agree on their decimal mark, one at a time. */
export class NumberReader {
  /** For the last cell: its doubt, and the currency or unit that stood beside it. */
  doubt: number = DOUBT.none;
  unit: string | undefined;
  readonly #stated: Mark | undefined;
  readonly #hasSemicolons: boolean;
  /** By mark: the first cell in which it must be the decimal one, and the first in which it may be. */
  readonly #certain: { [Key in Mark]?: string } = {};
  readonly #doubtful: { [Key in Mark]?: Place } = {};
  /** Whether, between semicolons, a number above 0 has no mark. */
  #hasWhole = false;

  constructor({ delimiter, decimal: stated }: Notation) {
    this.#stated = stated && (stated === 'comma' ? ',' : '.');
    this.#hasSemicolons = delimiter === ';';
  }

  /** The number without its unit, with a doubtful mark taken for the decimal one. A cell that is no number comes back as it is. */
  read(cell: unknown, line: number | undefined): unknown {
    this.doubt = DOUBT.none;
    this.unit = undefined;
    if (typeof cell !== 'string') return cell;
    const isPlain = DECIMAL.test(cell);
    const typed = isPlain ? undefined : TYPED.exec(cell);
    if (!isPlain && !typed) return cell;
    const digits = typed ? typed[2] : cell;
    this.unit = typed?.[1] ?? typed?.[3];

    const last = typed && digits.lastIndexOf(',') > digits.lastIndexOf('.') ? ',' : '.';
    const place = digits.indexOf(last);
    const isSingle = place >= 0 && (isPlain || place === digits.lastIndexOf(last));
    if (place < 0) this.#hasWhole ||= this.#hasSemicolons && POSITIVE.test(digits);
    else if (place === digits.length - 4 && EITHER_WAY.test(digits)) {
      this.#doubtful[last] ??= { cell, line };
      if (!this.#stated) this.doubt = DOUBT[last];
    } else if (isSingle && !this.#certain[last]) this.#noteCertain(last, cell, line);
    // A mark that comes several times sets off thousands.
    const mark = this.#stated ?? (isSingle || place < 0 ? last : last === '.' ? ',' : '.');
    return isPlain && mark === '.' ? Number(cell) : (readDigits(digits, mark) ?? cell);
  }

  /** Once all cells are read: the function that gives a number its true size by its doubt. Throws if the cells leave that open. */
  settle(): (value: number, doubt: number) => number {
    const mark = this.#decimalMark();
    const thousands = DOUBT[mark === '.' ? ',' : '.'];
    return (value, doubt) => (doubt === thousands ? Math.round(1000 * value) : value);
  }

  #noteCertain(mark: Mark, cell: string, line: number | undefined): void {
    const certain = this.#certain;
    certain[mark] = cell;
    if (certain['.'] && certain[','])
      throw fileError(
        `${show(certain['.'])} has a decimal point and ${show(certain[','])} a decimal comma. Use one mark throughout.`,
        line,
      );
  }

  #decimalMark(): Mark {
    const known = this.#stated ?? (['.', ','] as const).find((mark) => this.#certain[mark]);
    if (known) return known;
    const { ',': comma, '.': point } = this.#doubtful;
    // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    if (comma && this.#hasSemicolons) return ',';
    const open = comma ?? (this.#hasWhole ? point : undefined);
    if (!open) return '.';
    throw fileError(
      `the ${comma ? 'comma' : 'point'} in ${show(open.cell)} may mark decimals or thousands. Say \`decimal: 'comma'\` or \`decimal: 'point'\`.`,
      open.line,
    );
  }
}

/** The decimal mark of a table, if some of its numbers can have no other, and none differs. */
export function commonMark(cells: readonly string[]): ParseOptions['decimal'] {
  const marks = new Set(
    cells.flatMap((cell) => /^[+\-−]?\d+([.,])(?:\d\d?|\d{4,})$/.exec(cell)?.[1] ?? []),
  );
  return marks.size === 1 ? (marks.has('.') ? 'point' : 'comma') : undefined;
}

/** The numbers in cells of one kind, without their units. A cell that is no number comes back as it is. */
export function readNumbers(
  cells: readonly unknown[],
  lineOf: (index: number) => number | undefined,
  notation: Notation,
): unknown[] {
  const reader = new NumberReader(notation);
  const read = cells.map((cell, i) => [reader.read(cell, lineOf(i)), reader.doubt] as const);
  const settled = reader.settle();
  return read.map(([value, doubt]) => (typeof value === 'number' ? settled(value, doubt) : value));
}

function readDigits(digits: string, mark: Mark): number | undefined {
  const [whole, ...decimals] = digits.replace('−', '-').split(mark);
  const isGrouped = GROUPED.test(whole);
  const plain = [isGrouped ? whole.replace(/[^\d+-]/g, '') : whole, ...decimals].join('.');
  return DECIMAL.test(plain) && (isGrouped || !whole.includes('.')) ? Number(plain) : undefined;
}
