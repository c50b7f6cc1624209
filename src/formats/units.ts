import { show } from '../errors.js';
import { fileError, type ListedLink, type Listing } from './listing.js';
import { wordsOf } from './names.js';
import { unitOf } from './numbers.js';
import type { ParseOptions, TimeUnit } from './options.js';

const SPELLINGS: readonly (readonly [TimeUnit, RegExp])[] = [
  ['s', /^(?:s|secs?|seconds?)$/i],
  ['ms', /^(?:ms|msecs?|millis|milliseconds?)$/i],
  ['us', /^(?:[uµμ]s(?:ecs?)?|micros|microseconds?)$/i],
  ['ns', /^(?:ns|nsecs?|nanos|nanoseconds?)$/i],
];

/** As powers of ten. */
const MS_PER: Record<TimeUnit, number> = { s: 3, ms: 0, us: -3, ns: -6 };

export interface Units {
  /** That of the network's delays; undefined if nothing states one. */
  readonly unit: TimeUnit | undefined;
  /** The other units that were converted to it. */
  readonly converted: TimeUnit[];
  convert(delay: number, link: ListedLink): number;
}

export function isUnitField(name: string): boolean {
  return /^units?$/.test(wordsOf(name).at(-1) ?? '');
}

function timeUnit(text: string | undefined): TimeUnit | undefined {
  return text === undefined
    ? undefined
    : SPELLINGS.find(([, spelling]) => spelling.test(text))?.[0];
}

/**
 * The units of a field's delays, of which `measured` are the links that have one. A unit may stand in the cell, in a
 * column called `unit`, in the field's name or in the options; the first of these counts. Mixed units become ms.
 */
export function unitsOf(
  listing: Listing,
  field: number,
  measured: readonly ListedLink[],
  options: ParseOptions,
): Units {
  const { fields, heading = fields[field], countedIn } = listing;
  const column = fields.findIndex(
    (name, i) => isUnitField(name) && measured.some(({ values }) => timeUnit(String(values[i]))),
  );
  const headed = timeUnit(wordsOf(heading).at(-1)) ?? options.unit;
  const place = ({ at }: ListedLink): number | undefined => (countedIn === 'line' ? at : undefined);
  const statedBy = (link: ListedLink): TimeUnit | undefined => {
    const text = unitOf(link.values[field]) ?? (String(link.values[column] ?? '') || undefined);
    if (text === undefined || timeUnit(text)) return timeUnit(text) ?? headed;
    throw fileError(`${show(text)} is not a unit of time. Use s, ms, us or ns.`, place(link));
  };

  const found = new Set<TimeUnit | undefined>();
  for (const link of measured) found.add(statedBy(link));
  const stated = [...new Set([...found, headed])].filter((unit) => unit !== undefined);
  if (found.has(undefined) && stated.some((unit) => unit !== 'ms')) {
    const bare = measured.find((link) => !statedBy(link)) as ListedLink;
    throw fileError(
      `${show(bare.values[field])} has no unit, but other delays have. Give it one, or say which with \`unit\`.`,
      place(bare),
    );
  }
  if (stated.length < 2) return { unit: stated[0], converted: [], convert: (delay) => delay };
  return {
    unit: 'ms',
    converted: stated.filter((unit) => unit !== 'ms'),
    // Moving the decimal point in text keeps 1.1 s at exactly 1,100 ms.
    convert: (delay, link) => {
      const [digits, exponent] = delay.toExponential().split('e');
      return Number(`${digits}e${Number(exponent) + MS_PER[statedBy(link) as TimeUnit]}`);
    },
  };
}
