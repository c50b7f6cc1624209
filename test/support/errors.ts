import { expect } from 'vitest';
import { ArborcastError } from '../../src/errors.js';

/** The ArborcastError that `run` throws, or undefined if it returns. */
export function errorOf(run) {
  try {
    run();
    return undefined;
  } catch (error) {
    if (error instanceof ArborcastError) return error;
    throw error;
  }
}

export function expectError(run, code, message) {
  const error = errorOf(run);
  expect(error?.message).toMatch(message);
  expect(error.code).toBe(code);
}
