import { show } from '../../errors.js';
import { brokenError, checkStructure, linesIn, MAX_DEPTH, parseJson } from './syntax.js';

const [QUOTE, BACKSLASH, COLON, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Array.from(
  '"\\:{}[]',
  (character) => character.charCodeAt(0),
);

/** Cuts text that comes in pieces into the objects of one array, or those on its lines, so that each can be parsed alone. */
export class ObjectSplitter {
  /** The text from the end of the array on, once that has come. */
  after: string | undefined;
  readonly #isArray: boolean;
  /** The text since the last object, how far it has been scanned, and the number of its first line. */
  #text = '';
  #scanned = 0;
  #line: number;
  #count = 0;
  #isInString = false;
  #depth = 0;
  /** For the object that is open: its greatest depth, and the keys that its text has. */
  #deepest = 0;
  #keys = 0;

  /** For an array, the text must begin just after its `[`. */
  constructor(isArray: boolean, firstLine: number) {
    this.#isArray = isArray;
    this.#line = firstLine;
  }

  /** The objects that end in this piece. */
  split(piece: string): unknown[] {
    if (this.after !== undefined) {
      this.after += piece;
      return [];
    }
    const text = this.#text + piece;
    const objects: unknown[] = [];
    let [start, at, depth, isInString] = [0, this.#scanned, this.#depth, this.#isInString];
    for (; at < text.length && depth >= 0; at++) {
      const code = text.charCodeAt(at);
      if (isInString) {
        if (code === BACKSLASH) at++;
        else if (code === QUOTE) isInString = false;
      } else if (code === QUOTE) isInString = true;
      else if (code === COLON) this.#keys++;
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY)
        this.#deepest = Math.max(this.#deepest, ++depth);
      else if ((code === CLOSE_OBJECT || code === CLOSE_ARRAY) && --depth === 0) {
        objects.push(this.#parse(text, start, at + 1));
        start = at + 1;
      }
    }
    this.#line += linesIn(text, start);
    this.#text = text.slice(start);
    [this.#scanned, this.#depth, this.#isInString] = [at - start, depth, isInString];
    if (depth < 0) this.after = this.#text;
    return objects;
  }

  /** Refuses a text that has stopped within an object, or before the end of its array. */
  end(): void {
    const rest = this.after ?? this.#text;
    if (this.#isArray ? rest.trimStart().startsWith(']') : rest.trim() === '') return;
    const found = this.after === undefined ? 'it ends too soon' : `unexpected ${show(rest.trim())}`;
    throw brokenError(
      found,
      this.#line + linesIn(rest, this.after === undefined ? undefined : rest.search(/\S/)),
    );
  }

  #parse(text: string, start: number, end: number): unknown {
    const comma = this.#isArray && this.#count++ > 0 ? text.indexOf(',', start) : start - 1;
    const firstLine = (): number => this.#line + linesIn(text, start);
    if (
      comma >= end ||
      comma < start - 1 ||
      (comma > start && text.slice(start, comma).trim() !== '')
    )
      throw brokenError('a comma is missing', firstLine());
    const written = text.slice(comma + 1, end);
    const object = parseJson(written, firstLine);
    // To count the keys is far quicker than to compare them.
    if (this.#deepest > MAX_DEPTH || countKeys(object) !== this.#keys)
      checkStructure(written, firstLine);
    this.#deepest = this.#keys = 0;
    return object;
  }
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const values = Object.values(value);
  let count = Array.isArray(value) ? 0 : values.length;
  for (const inner of values) count += countKeys(inner);
  return count;
}
