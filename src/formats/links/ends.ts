// Which columns of a list of links hold their two ends.
import { show, showAll } from '../../errors.js';
import { fieldsNamed, findField, NAMES, plainName, wordsOf } from '../cells/names.js';
import { fileError } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { speaksOfCost, speaksOfDelay } from './fields.js';

/** The places of the columns that hold each end. */
export type EndColumns = readonly [source: readonly number[], target: readonly number[]];

const ENDS = ['source', 'target'] as const;

/** The id of an end that may span columns, such as `aws:eu-west-1`. */
export function joinEnd(parts: readonly string[]): string {
  return parts.join(':');
}

/** Whether a row names the columns of both ends of a link, or those that the options ask for. */
export function namesEnds(cells: readonly string[], options: ParseOptions): boolean {
  const asked = ENDS.flatMap((end) => askedNames(cells, options[end]));
  if (asked.length > 0) return asked.every((name) => findField(cells, name) >= 0);
  return (
    ENDS.every((end) => fieldsNamed(cells, NAMES[end]).length > 0) ||
    pairedColumns(cells).length > 0
  );
}

/** `holdsText` says whether a column has more than numbers. */
export function findEnds(
  header: readonly string[],
  holdsText: (column: number) => boolean,
  options: ParseOptions,
  line?: number,
): EndColumns {
  const ends = ENDS.map((end) => {
    const asked = askedNames(header, options[end]);
    const missing = asked.find((name) => findField(header, name) < 0);
    if (missing !== undefined)
      throw fileError(
        `There is no column ${show(missing)}. The header has ${showAll(header)}.`,
        line,
      );
    if (asked.length > 0) return asked.map((name) => findField(header, name));
    const named = fieldsNamed(header, NAMES[end]);
    if (named.length < 2) return named;
    throw fileError(
      `The ${end} could be any of ${showAll(named.map((i) => header[i]))}. Choose one with \`${end}\`.`,
      line,
    );
  });

  // Numbers beside names are ports or coordinates, and say nothing more about who the end is.
  const pairs = pairedColumns(header);
  const parts = pairs.length > 1 ? pairs.filter((pair) => pair.some(holdsText)) : pairs;
  if (
    parts.length > 0 &&
    options.source === undefined &&
    options.target === undefined &&
    ends.some(isEmpty)
  )
    return [parts.map(([source]) => source), parts.map(([, target]) => target)];

  // Beside the weights there may be just enough columns left for the ends.
  const weights = [options.delay, options.cost].map((name) =>
    name ? findField(header, name) : -1,
  );
  const isWeight = (i: number): boolean =>
    weights.includes(i) ||
    speaksOfDelay(header[i]) ||
    speaksOfCost(header[i]) ||
    plainName(header[i]) === 'weight';
  const left = [...header.keys()].filter((i) => !ends.flat().includes(i) && !isWeight(i));
  const isTime = (i: number): boolean => /^(?:time|timestamp|date)$/.test(plainName(header[i]));
  if (!left.some(isTime) && left.length === ends.filter(isEmpty).length)
    for (const column of left) ends.find(isEmpty)?.push(column);
  if (!ends.some(isEmpty) && ends[0].join() !== ends[1].join()) return [ends[0], ends[1]];
  throw fileError(
    `Name the columns that hold the ends of a link with \`source\` and \`target\`. The header has ${showAll(header)}.`,
    line,
  );
}

function isEmpty(columns: readonly number[]): boolean {
  return columns.length === 0;
}

/** A string that is no column's name may list several, with commas between them. */
function askedNames(
  header: readonly string[],
  asked: ParseOptions['source'] = [],
): readonly string[] {
  if (typeof asked !== 'string') return asked;
  return findField(header, asked) >= 0 ? [asked] : asked.split(',');
}

/** Columns that say the same of each end, such as `from_region` and `to_region`. */
function pairedColumns(header: readonly string[]): [source: number, target: number][] {
  const [sources, targets] = ENDS.map((end) =>
    header.map((name) => {
      const words = wordsOf(name);
      const rest = words.filter((word) => !NAMES[end].includes(word));
      return rest.length > 0 && rest.length === words.length - 1 ? rest.join() : undefined;
    }),
  );
  return sources.flatMap((rest, i): [number, number][] =>
    rest !== undefined && targets.includes(rest) && targets.indexOf(rest) !== i
      ? [[i, targets.indexOf(rest)]]
      : [],
  );
}
