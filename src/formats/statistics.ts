import type { Aggregate } from './options.js';

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** Interpolated between the two nearest values, as spreadsheets and NumPy do. */
export function percentile(values: readonly number[], percent: number): number {
  const sorted = Float64Array.from(values).sort();
  const place = ((sorted.length - 1) * percent) / 100;
  const share = place % 1;
  return share === 0
    ? sorted[place]
    : (1 - share) * sorted[Math.floor(place)] + share * sorted[Math.ceil(place)];
}

export function aggregate(values: readonly number[], how: Aggregate): number {
  if (values.every((value) => value === values[0])) return values[0];
  if (how === 'mean') return mean(values);
  return percentile(
    values,
    { min: 0, median: 50, max: 100 }[how as string] ?? Number(how.slice(1)),
  );
}
