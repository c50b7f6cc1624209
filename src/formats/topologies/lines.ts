import { show } from '../../errors.js';
import { fileError } from '../listing.js';

export interface Line {
  readonly line: number;
  readonly words: readonly string[];
}

/** The lines that are not empty, split at white space. */
export function* wordsByLine(text: string): Generator<Line> {
  let line = 0;
  for (const content of text.split(/\r\n?|\n/)) {
    line++;
    const words = content.match(/\S+/g);
    if (words) yield { line, words };
  }
}

/** A count that a file states. */
export function wholeNumber(word: string | undefined, line: number): number {
  const count = Number(word);
  if (Number.isInteger(count) && count >= 0) return count;
  throw fileError(
    `expected a whole number, not ${word === undefined ? 'the end of the line' : show(word)}.`,
    line,
  );
}

export function checkCount(what: string, stated: number | undefined, found: number): void {
  if (stated === undefined || stated === found) return;
  const cause = found < stated ? ' Is it cut short?' : '';
  throw fileError(`The file announces ${stated} ${what} but has ${found}.${cause}`);
}
