import { ArborcastError, show } from './errors.js';
import { rule } from './options.js';

/** The name of a node, an entity or a viewer. A number stands for its string. */
export type NodeId = string | number;

export const ID = rule(
  'a string or a number',
  (value) => typeof value === 'string' || Number.isFinite(value),
);

export function toId(value: unknown): string {
  if (typeof value === 'string') return value;
  if (ID.accepts(value)) return String(value);
  throw new ArborcastError('INVALID_ID', `An id must be ${ID.expected}, not ${show(value)}.`);
}

const utf8 = new TextEncoder();

/** A name in UTF-8, for the wire. `noun` is what errors call it, such as "The id". */
export function encodeName(noun: string, name: string, maxBytes: number): Uint8Array {
  if (/\p{Surrogate}/u.test(name)) {
    throw new ArborcastError(
      'INVALID_ID',
      `${noun} ${show(name)} holds half a surrogate pair, which UTF-8 cannot carry.`,
    );
  }
  const bytes = utf8.encode(name);
  if (bytes.length > maxBytes) {
    throw new ArborcastError(
      'TOO_LARGE',
      `${noun} ${show(name)} has ${bytes.length} bytes, and the limit is ${maxBytes}.`,
    );
  }
  return bytes;
}
