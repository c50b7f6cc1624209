import { expect } from 'vitest';

/** Holds a gap to its limit, and the limit to being tight: a search with a fifth of the effort must miss it. */
export async function expectGate(gapAt, most) {
  expect(await gapAt(1)).toBeLessThanOrEqual(most);
  expect(await gapAt(0.2)).toBeGreaterThan(most);
}
