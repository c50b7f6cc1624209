// A key tells one viewer from the others that have had its id. It is no secret: it only says which viewer is meant.
import { rule } from '../options.js';

export const VIEWER_KEY = rule(
  'what origin.keyOf returned',
  (value) => typeof value === 'string' && /^\d{1,14}\.\d{1,14}$/.test(value),
);

export function writeKey(epoch: number, removals: number): string {
  return `${epoch}.${removals}`;
}

export function readKey(key: string): { epoch: number; removals: number } {
  const [epoch, removals] = key.split('.').map(Number);
  return { epoch, removals };
}
