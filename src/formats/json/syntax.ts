// JSON as tools write it, parsed so that nothing is lost unnoticed.
import { printable, show } from '../../errors.js';
import { fileError } from '../listing.js';

export type JsonObject = Record<string, unknown>;

export const MAX_DEPTH = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `firstLine` gives the number of the line on which the text begins. */
export function parseJson(written: string, firstLine: () => number): unknown {
  // Python writes a failed probe as a bare NaN or Infinity, which JSON does not have.
  const text = /NaN|Infinity/.test(written)
    ? written.replace(
        /("[^"\\]*(?:\\.[^"\\]*)*"?)|\bNaN\b|-?\bInfinity\b/g,
        (_, string) => string ?? 'null',
      )
    : written;
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
    const isPlaced = /position|end of JSON/.test(message) || linesIn(text) === 0;
    throw brokenError(
      printable(message),
      isPlaced ? firstLine() + linesIn(text, position) : undefined,
    );
  }
}

export function brokenError(cause: string, line: number | undefined): Error {
  return fileError(`the JSON is broken or cut short (${cause}).`, line);
}

/** Refuses valid JSON that is nested absurdly deep, or has a key twice: `JSON.parse` keeps the last, which would drop a row or a delay. */
export function checkStructure(json: string, firstLine: () => number): void {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: key, 2: colon, index } of json.matchAll(
    /[{}[\]]|("[^"\\]*(?:\\.[^"\\]*)*")\s*(:)?/g,
  )) {
    const refuse = (cause: string): Error => fileError(cause, firstLine() + linesIn(json, index));
    if (key === undefined) {
      if (token === '}' || token === ']') open.pop();
      else if (open.push(new Set()) > MAX_DEPTH)
        throw refuse(`the JSON is nested more than ${MAX_DEPTH} deep, and so is no network.`);
    } else if (colon && open.at(-1)?.has(key))
      throw refuse(`the key ${show(JSON.parse(key))} appears twice in one object.`);
    else if (colon) open.at(-1)?.add(key);
  }
}

/** The line breaks before a position. */
export function linesIn(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
