/** Path lengths within this factor of each other differ by rounding alone. */
export const TIE = 1 + 1e-13;

/** The largest sum that still meets `limit`. It leaves room for a tie on every hop of a long path. */
export function lenient(limit: number): number {
  return limit * (1 + 1e-11);
}
