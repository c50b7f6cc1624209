import type { Aggregate } from '../options.js';

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** Interpolated between the two nearest values, as spreadsheets and NumPy do. It sorts the values. */
export function percentile(values: Float64Array, percent: number): number {
  const sorted = values.sort();
  const place = ((sorted.length - 1) * percent) / 100;
  const share = place % 1;
  return share === 0
    ? sorted[place]
    : (1 - share) * sorted[Math.floor(place)] + share * sorted[Math.ceil(place)];
}

/** Makes one number of repeated probes. It may sort the values. */
export function aggregate(values: Float64Array, how: Aggregate): number {
  if (values.every((value) => value === values[0])) return values[0];
  if (how === 'mean') return sum(values) / values.length;
  return percentile(
    values,
    { min: 0, median: 50, max: 100 }[how as string] ?? Number(how.slice(1)),
  );
}
