import { show } from '../../errors.js';
import { isFailure, isUnmeasured } from '../cells/kinds.js';
import { NumberReader } from '../cells/numbers.js';
import { timeUnit, toMs, unitIn } from '../cells/units.js';
import { fileError, type ListedLink, type Listing } from '../listing.js';
import { type ParseOptions, TIME_UNITS, type TimeUnit } from '../options.js';

/** The places among a link's values of what bears on its delay; −1 for none. */
export interface DelayFields {
  readonly delay: number;
  readonly unit: number;
  readonly status: number;
  /** Whether that status is a yes or a no. Any other may be a code, of which 0 means success. */
  readonly isStatusBoolean: boolean;
}

/** A code has a number's doubt in its lowest bits, and above them its unit's place in `TIME_UNITS`, counted from 1. */
const DOUBT_BITS = 2;

/**
 * Reads the delays of probes. A unit may stand in the cell, in a column called `unit`, in the field's name or in the options; the
 * first of these counts. Mixed units become ms.
 */
export class DelayReader {
  /** For the last delay: what `settle` needs to know of it. */
  code = 0;
  readonly #numbers: NumberReader;
  readonly #keepsZeros: boolean;
  readonly #countedIn: Listing['countedIn'];
  readonly #usualUnit: TimeUnit | undefined;
  readonly #units = new Set<TimeUnit>();
  /** The first delay without any unit. */
  #bare: { cell: unknown; line: number | undefined } | undefined;

  /** `name` is that of the field of delays, or undefined if they are not read from the file. */
  constructor(
    { delimiter, heading, countedIn }: Listing,
    name: string | undefined,
    options: ParseOptions,
  ) {
    this.#numbers = new NumberReader({ delimiter, decimal: options.decimal });
    this.#keepsZeros = options.keepZeros === true;
    this.#countedIn = countedIn;
    this.#usualUnit = name === undefined ? undefined : (unitIn(heading ?? name) ?? options.unit);
    if (this.#usualUnit) this.#units.add(this.#usualUnit);
  }

  /** The delay as it is written; undefined if the probe has failed. */
  read(
    link: ListedLink,
    fields: DelayFields,
    cell = link.values[fields.delay],
  ): number | undefined {
    const { values, at } = link;
    if (fields.status >= 0 && saysFailed(values[fields.status], fields.isStatusBoolean))
      return undefined;
    const line = this.#countedIn === 'line' ? at : undefined;
    const delay = this.#numbers.read(cell, line);
    if (typeof delay !== 'number') {
      if (isBlank(delay)) return undefined;
      throw fileError(
        `The delay from ${show(link.source)} to ${show(link.target)} (${this.#countedIn} ${at}) is ${show(delay)}, not a number. Leave it empty if the probe failed.`,
      );
    }
    if (!(delay > 0 || (delay === 0 && this.#keepsZeros))) return undefined;
    const text = this.#numbers.unit ?? (fields.unit < 0 ? '' : String(values[fields.unit] ?? ''));
    const unit = text === '' ? this.#usualUnit : timeUnit(text);
    if (unit === undefined && text !== '')
      throw fileError(`${show(text)} is not a unit of time. Use s, ms, us or ns.`, line);
    if (unit === undefined) this.#bare ??= { cell, line };
    else if (unit !== this.#usualUnit) this.#units.add(unit);
    this.code = this.#numbers.doubt | ((TIME_UNITS.indexOf(unit as TimeUnit) + 1) << DOUBT_BITS);
    return delay;
  }

  /** Once all are read: their common unit, those that are converted to it, and the function that gives a delay its true size. */
  settle() {
    const stated = [...this.#units];
    const others = stated.filter((unit) => unit !== 'ms');
    if (this.#bare && others.length > 0)
      throw fileError(
        `${show(this.#bare.cell)} has no unit, but other delays have. Give it one, or say which with \`unit\`.`,
        this.#bare.line,
      );
    const isMixed = stated.length > 1;
    const withMark = this.#numbers.settle();
    return {
      unit: isMixed ? 'ms' : stated.at(0),
      converted: isMixed ? others : [],
      settled: (delay: number, code: number): number => {
        const value = withMark(delay, code % 2 ** DOUBT_BITS);
        return isMixed ? toMs(value, TIME_UNITS[(code >> DOUBT_BITS) - 1]) : value;
      },
    };
  }
}

/** Whether a value is missing, or is what a tool writes in place of a measurement. */
export function isBlank(value: unknown): boolean {
  return typeof value === 'string'
    ? isFailure(value.trim())
    : value === null || value === undefined;
}

function saysFailed(status: unknown, isBoolean: boolean): boolean {
  return (
    status === false ||
    (isBoolean && (status === 0 || status === '0')) ||
    (typeof status === 'string' &&
      (isFailure(status) ? !isUnmeasured(status) : /^(?:false|no|down)$/i.test(status)))
  );
}
