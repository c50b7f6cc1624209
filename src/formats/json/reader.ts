import { show } from '../../errors.js';
import { fileError, type Listing, type TextReader, WholeReader } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { isAtlasResult } from './atlas.js';
import { ENVELOPE, readValue } from './document.js';
import { tableIn } from './matrix.js';
import { ObjectSplitter } from './object-splitter.js';
import { Records } from './records.js';
import { checkStructure, isObject, type JsonObject, linesIn, parseJson } from './syntax.js';

/** The objects of a log are passed on once this many are ready. */
const BATCH_OBJECTS = 500;

const firstLine = (): number => 1;

/** A log is read an object at a time: an array of them, bare or under a key such as `data`, or one on each line. Other JSON is read whole. */
export function openJson(
  head: string,
  options: ParseOptions,
  emit: (listing: Listing) => void,
): TextReader {
  const before = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(head) ? '' : textBeforeObjects(head);
  if (before !== undefined) return new LogReader(before, options, emit);
  return new WholeReader('json', (text) => {
    const json = parseJson(text, firstLine);
    checkStructure(text, firstLine);
    const isAtlas = isAtlasResult(json) && options.format !== 'json';
    if (options.format === 'atlas' && !isAtlas)
      throw fileError(
        'This JSON holds no RIPE Atlas results: there is no array of objects with a "prb_id".',
      );
    emit(readValue(isAtlas ? [json] : json, options));
  });
}

/** The text up to and including the `[` of the array that holds a log; undefined if there is none. */
function textBeforeObjects(head: string): string | undefined {
  const bare = /^\s*\[(?=\s*\{)/.exec(head);
  if (bare) return bare[0];
  if (/"(?:links|edges)"\s*:\s*\[/.test(head)) return undefined;
  const wrapped = Array.from(
    head.matchAll(/"(\w+)"\s*:\s*\[(?=\s*\{)/g),
    ({ 0: opening, 1: key, index }) => ({ key, end: index + opening.length }),
  )
    .filter(({ key }) => ENVELOPE.test(key))
    .slice(0, 10)
    .filter(({ end }) => isJson(`${head.slice(0, end)}]}`));
  // A service may list its probes, which are machines, beside their results.
  const array = wrapped.find(({ key }) => key !== 'probes') ?? wrapped.at(0);
  return array && head.slice(0, array.end);
}

/** `envelope` is a document without the objects that have been read as its log. */
function checkNoOtherLinks(envelope: JsonObject): void {
  for (const [key, value] of Object.entries(envelope)) {
    const mayHoldLinks =
      key !== 'probes' && (ENVELOPE.test(key) || ['links', 'edges'].includes(key));
    if (mayHoldLinks && Array.isArray(value) && value.some(isObject))
      throw fileError(
        `The JSON has a second list that may be its links, ${show(key)}. Keep only one.`,
      );
  }
}

function isJson(text: string): boolean {
  try {
    parseJson(text, firstLine);
    return true;
  } catch {
    return false;
  }
}

class LogReader implements TextReader {
  readonly #before: string;
  readonly #options: ParseOptions;
  readonly #emit: (listing: Listing) => void;
  readonly #splitter: ObjectSplitter;
  #toSkip: number;
  #items: unknown[] = [];
  #records: Records | undefined;
  /** Set if the objects are the rows of a matrix, which is read whole. */
  #isMatrix = false;

  /** `before` is the text before the first object; it is empty if the objects are in no array. */
  constructor(before: string, options: ParseOptions, emit: (listing: Listing) => void) {
    this.#before = before;
    this.#toSkip = before.length;
    this.#options = options;
    this.#emit = emit;
    this.#splitter = new ObjectSplitter(before !== '', 1 + linesIn(before));
  }

  get format(): 'json' | 'atlas' {
    return this.#records?.isAtlas ? 'atlas' : 'json';
  }

  write(text: string): void {
    for (const item of this.#splitter.split(text.slice(this.#toSkip))) this.#items.push(item);
    this.#toSkip = 0;
    if (this.#items.length >= BATCH_OBJECTS) this.#pass(false);
  }

  end(): void {
    this.#splitter.end();
    if (this.#before !== '') {
      const envelope = this.#before + this.#splitter.after;
      // Its lines are no longer those of the file.
      const noLine = (): number => Number.NaN;
      const rest = parseJson(envelope, noLine) as JsonObject;
      checkStructure(envelope, noLine);
      checkNoOtherLinks(rest);
    }
    this.#pass(true);
    if (this.#isMatrix) this.#emit(readValue(this.#items, this.#options));
  }

  #pass(isLast: boolean): void {
    this.#isMatrix ||= !this.#records && tableIn(this.#items) !== undefined;
    if (this.#isMatrix) return;
    this.#records ??= new Records(this.#items, this.#options);
    this.#emit(this.#records.list(this.#items.splice(0), isLast));
  }
}
