import { expect } from 'vitest';
import { checkTree } from '../../src/index.js';

/** The edges form a tree for these options, which misses no other bounds than those that it lists. */
export function expectValid(network, options, tree) {
  expect(
    checkTree(network, options, tree).map(
      (fault) => /misses its bound on (\w+)/.exec(fault)?.[1] ?? fault,
    ),
  ).toEqual(tree.violations.map(({ bound }) => bound));
}
