import { ArborcastError } from '../errors.js';
import {
  BOOLEAN,
  checkOptions,
  NOT_NEGATIVE,
  numeric,
  oneOf,
  POSITIVE,
  type Rules,
  required,
  rule,
} from '../options.js';
import type { Period } from './calendar.js';
import { QUARTER_HOUR_MS } from './daily-demand.js';
import type { SavedSpending, SavedSpendingV1 } from './saved-spending.js';

export interface BudgetOptions {
  /** The quota: bytes for each period. */
  readonly bytes: number;
  /** Default: 10 minutes. The first period begins with the first tick. */
  readonly periodMs?: number | undefined;
  /** In place of `periodMs`: calendar months in UTC. The times must then be epoch times. */
  readonly period?: 'month' | undefined;
  /**
   * The demand to expect in each hour from midnight UTC, in any unit: 24 numbers, or 24 for each of the period's first
   * days, of which the last repeats. Default, and with `null`: learned from the past days.
   */
  readonly profile?: readonly number[] | null | undefined;
  /** How often the ratios are planned anew. Default: a thirtieth of the period, and at most 15 minutes. */
  readonly unitMs?: number | undefined;
  /** The most of a tile's distant updates that may be dropped. Default: 0.75. */
  readonly maxRatio?: number | undefined;
  /** `density` (the default) thins crowded tiles most; `uniform` thins all alike. */
  readonly weighting?: 'density' | 'uniform' | undefined;
  /** Whether all updates slow down when thinning the distant ones is not enough. Default: true. */
  readonly strict?: boolean | undefined;
}

export interface FilterOptions extends BudgetOptions {
  /** What `save` returned before a restart. The times must then be epoch times. */
  readonly saved?: SavedSpending | SavedSpendingV1 | undefined;
}

/** The options with their defaults. */
export interface FilterSettings {
  readonly quota: number;
  readonly period: Period;
  readonly profile: readonly number[] | undefined;
  readonly unitMs: number;
  readonly maxRatio: number;
  readonly isUniform: boolean;
  readonly isStrict: boolean;
}

const MAX_PROFILE_DAYS = 366;
const SHORTEST_MONTH_MS = 28 * 86_400_000;

const RULES: Rules<BudgetOptions> = {
  bytes: required(POSITIVE),
  periodMs: POSITIVE,
  period: oneOf(['month']),
  profile: rule(
    `24 numbers of at least 0 for each of up to ${MAX_PROFILE_DAYS} days, or null`,
    (value) =>
      value === null ||
      (Array.isArray(value) &&
        value.length > 0 &&
        value.length % 24 === 0 &&
        value.length <= 24 * MAX_PROFILE_DAYS &&
        Array.from(value).every((demand) => NOT_NEGATIVE.accepts(demand) && demand < 1e100)),
  ),
  unitMs: POSITIVE,
  maxRatio: numeric('a number from 0 to below 1', (ratio) => ratio >= 0 && ratio < 1),
  weighting: oneOf(['density', 'uniform']),
  strict: BOOLEAN,
};

export const FILTER_RULES: Rules<FilterOptions> = {
  ...RULES,
  saved: rule('what save() returned', (value) => typeof value === 'object' && value !== null),
};

export function settingsOf(options: BudgetOptions): FilterSettings {
  const { bytes, periodMs = 600_000, period = periodMs, maxRatio = 0.75, strict = true } = options;
  if (options.period && options.periodMs !== undefined)
    throw new ArborcastError(
      'INVALID_OPTION',
      'A budget takes either period or periodMs, not both.',
    );
  const lengthMs = period === 'month' ? SHORTEST_MONTH_MS : period;
  const { unitMs = Math.min(lengthMs / 30, QUARTER_HOUR_MS) } = options;
  if (unitMs > lengthMs)
    throw new ArborcastError('INVALID_OPTION', 'unitMs must not exceed periodMs.');
  const profile = options.profile?.slice();
  return {
    quota: bytes,
    period,
    profile,
    unitMs,
    maxRatio,
    isUniform: options.weighting === 'uniform',
    isStrict: strict,
  };
}

/** Options with some changed. Either way of giving the period replaces the other. */
export function withChanges(
  options: BudgetOptions,
  changes: Partial<BudgetOptions>,
): BudgetOptions {
  checkOptions<Partial<BudgetOptions>>('setBudget', changes, { ...RULES, bytes: POSITIVE });
  const given = Object.fromEntries(
    Object.entries(changes).filter(([, value]) => value !== undefined),
  );
  const hasNewPeriod = 'period' in given || 'periodMs' in given;
  return { ...options, ...(hasNewPeriod && { period: undefined, periodMs: undefined }), ...given };
}
