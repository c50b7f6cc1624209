/** Path lengths within this factor of each other differ by rounding alone. */
export const TIE = 1 + 1e-13;

/** The largest sum that still meets `limit`. It leaves room for a tie on every hop of a long path. */
export function lenient(limit: number): number {
  return limit * (1 + 1e-11);
}

/** One sum of weights over another, kept so low that its product with any weight is finite. */
export function ratioOf(sum: number, other: number): number {
  return Math.min(1e150, sum / other || 0);
}
