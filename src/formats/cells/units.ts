import type { TimeUnit } from '../options.js';
import { wordsOf } from './names.js';

const SPELLINGS: readonly (readonly [TimeUnit, RegExp])[] = [
  ['s', /^(?:s|secs?|seconds?)$/i],
  ['ms', /^(?:ms|msecs?|millis|milliseconds?)$/i],
  ['us', /^(?:[uµμ]s(?:ecs?)?|micros|microseconds?)$/i],
  ['ns', /^(?:ns|nsecs?|nanos|nanoseconds?)$/i],
];

/** The milliseconds in each unit, as a power of ten. */
const MS_PER: Record<TimeUnit, number> = { s: 3, ms: 0, us: -3, ns: -6 };

export function isUnitField(name: string): boolean {
  return /^units?$/.test(wordsOf(name).at(-1) ?? '');
}

export function timeUnit(text: string): TimeUnit | undefined {
  return SPELLINGS.find(([, spelling]) => spelling.test(text))?.[0];
}

/** The unit that a name such as `rtt_ms` or `RTT (s)` ends in. */
export function unitIn(name: string): TimeUnit | undefined {
  return timeUnit(wordsOf(name).at(-1) ?? '');
}

/** It moves the decimal point in text, which keeps 1.1 s at exactly 1,100 ms. */
export function toMs(delay: number, unit: TimeUnit): number {
  if (unit === 'ms') return delay;
  const [digits, exponent] = delay.toExponential().split('e');
  return Number(`${digits}e${Number(exponent) + MS_PER[unit]}`);
}
