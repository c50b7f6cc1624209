import { type Coordinates, isOnEarth } from '../network/geography.js';
import type { Network } from '../network/network.js';
import { BOOLEAN, checkOptions, checkValue, oneOf, type Rules, TEXT } from '../options.js';
import { readBrite } from './brite.js';
import { readGraphml } from './graphml.js';
import { readJson } from './json.js';
import { isLinkList, namesEnds, readLinkList } from './link-list.js';
import { type Format, fileError, type Listing, type ParseOptions } from './listing.js';
import { readMatrix } from './matrix.js';
import { readStp } from './stp.js';
import { parseTable } from './table.js';
import { toNetwork } from './weigh.js';

/** A network, and what else its file says. */
export interface NetworkFile {
  readonly network: Network;
  readonly format: Format;
  /** The file's own group, root first; empty if it has none. */
  readonly terminals: readonly string[];
  /** Of the nodes to which it gives a latitude and a longitude. */
  readonly coordinates: ReadonlyMap<string, Coordinates>;
}

/** The formats that announce themselves. Anything else is a table. */
const SIGNED = [
  { format: 'json', signature: /^ *(?:\{\s*(?:["}]|$)|\[\s*[{[\]])/m, read: readJson },
  { format: 'graphml', signature: /^\s*<[?!a-z]/i, read: readGraphml },
  { format: 'brite', signature: /^\s*Topology: ?\(/i, read: readBrite },
  { format: 'stp', signature: /^33D32945|^ *SECTION +(?:Graph|Comments?)[ \t]*$/im, read: readStp },
] as const;

export const FORMATS: readonly Format[] = [
  'matrix',
  'links',
  ...SIGNED.map(({ format }) => format),
];

export const PARSE_RULES: Rules<ParseOptions> = {
  format: oneOf(FORMATS),
  source: TEXT,
  target: TEXT,
  delay: TEXT,
  cost: TEXT,
  labels: BOOLEAN,
  decimal: oneOf(['point', 'comma']),
};

/** Reads a network from text in any supported format. */
export function parseNetwork(text: string, options: ParseOptions = {}): Network {
  return parseNetworkFile(text, options).network;
}

/** As `parseNetwork`, with the format that was found and the file's own group. */
export function parseNetworkFile(text: string, options: ParseOptions = {}): NetworkFile {
  checkValue('The text to parse', text, TEXT);
  checkOptions('parseNetwork', options, PARSE_RULES);
  const { format, listing } = list(text.replace(/^\uFEFF/, ''), options);
  const { terminals = [], positions = [] } = listing;
  const coordinates = new Map<string, Coordinates>();
  for (const [id, position] of positions)
    if ('latitude' in position && isOnEarth(position)) coordinates.set(id, position);
  return { network: toNetwork(listing, options), format, terminals, coordinates };
}

function list(text: string, options: ParseOptions): { format: Format; listing: Listing } {
  if (text.trim() === '') throw fileError('The file is empty.');
  const signed = SIGNED.find(({ format, signature }) =>
    options.format ? format === options.format : signature.test(text.slice(0, 4096)),
  );
  if (signed) return { format: signed.format, listing: signed.read(text, options) };

  const table = parseTable(
    text,
    (cells) => options.format !== 'matrix' && namesEnds(cells, options),
  );
  const format = options.format ?? (isLinkList(table, options) ? 'links' : 'matrix');
  return { format, listing: (format === 'links' ? readLinkList : readMatrix)(table, options) };
}
