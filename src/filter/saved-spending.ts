// The stored form of a budget's spending. Every version that was ever released must go on being read.
import { ArborcastError, show } from '../errors.js';
import { checkValue, FINITE, NOT_NEGATIVE, numeric, rule } from '../options.js';
import { QUARTERS_IN_DAY } from './daily-demand.js';

/** A budget's spending, as plain JSON. */
export interface SavedSpending {
  readonly version: 2;
  /** Both are null if there has been no tick yet. */
  readonly periodStartMs: number | null;
  readonly timeMs: number | null;
  readonly usedBytes: number;
  /** The learned demand in the 96 quarters of an hour from that of `timeMs` on. Null for what is not known. */
  readonly dailyBytesPerSecond: readonly (number | null)[] | null;
}

/** A budget's spending, as version 0.1 saved it. */
export interface SavedSpendingV1 extends Omit<SavedSpending, 'version' | 'dailyBytesPerSecond'> {
  readonly version: 1;
}

const DAILY = rule(
  `null, or ${QUARTERS_IN_DAY} numbers of at least 0 or nulls`,
  (value) =>
    value === null ||
    (Array.isArray(value) &&
      value.length === QUARTERS_IN_DAY &&
      value.every((rate) => rate === null || NOT_NEGATIVE.accepts(rate))),
);

/** Checks saved spending of any version, and returns it in the present one. */
export function readSavedSpending(given: SavedSpending | SavedSpendingV1): SavedSpending {
  const saved =
    given.version === 1 ? { ...given, version: 2 as const, dailyBytesPerSecond: null } : given;
  const { version, periodStartMs, timeMs, usedBytes, dailyBytesPerSecond } = saved;
  if (version !== 2) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `The saved spending has the version ${show(version)}, but this release reads only 1 and 2.`,
    );
  }
  checkValue('saved.usedBytes', usedBytes, NOT_NEGATIVE);
  checkValue('saved.dailyBytesPerSecond', dailyBytesPerSecond, DAILY);
  if (timeMs === null && periodStartMs === null) return saved;
  checkValue('saved.periodStartMs', periodStartMs, FINITE);
  checkValue(
    'saved.timeMs',
    timeMs,
    numeric('a time in its period', (time) => time >= (periodStartMs as number) && time < Infinity),
  );
  return saved;
}
