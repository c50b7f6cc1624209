import { type Coordinates, isOnEarth } from '../network/model/geography.js';
import type { Network } from '../network/model/network.js';
import { checkOptions, checkValue, TEXT } from '../options.js';
import { readBrite } from './brite.js';
import { readGraphml } from './graphml.js';
import { readJson } from './json.js';
import { isLinkHeader, isLinkList, readLinkList } from './link-list.js';
import { fileError, type Listing, NodeTableError } from './listing.js';
import { readMatrix } from './matrix.js';
import { fieldsNamed, NAMES } from './names.js';
import { type Format, PARSE_RULES, type ParseOptions } from './options.js';
import type { Prices } from './prices.js';
import type { Reading } from './reading.js';
import { withOneSpelling } from './spellings.js';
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
  readonly reading: Reading;
}

/** The formats that announce themselves. Anything else is a table. */
const SIGNED = [
  { format: 'json', signature: /^ *(?:\{\s*(?:["}]|$)|\[\s*[{[\]])/m, read: readJson },
  { format: 'graphml', signature: /^\s*<[?!a-z]/i, read: readGraphml },
  { format: 'brite', signature: /^\s*Topology: ?\(/i, read: readBrite },
  { format: 'stp', signature: /^33D32945|^ *SECTION +(?:Graph|Comments?)[ \t]*$/im, read: readStp },
] as const;

/** Formats that are not read, and would otherwise be refused as odd tables. */
const UNSUPPORTED = [
  {
    name: 'GML',
    signature: /^\s*graph\s*\[\s*(?:$|directed|node|comment|label|id|multigraph|name)/m,
  },
  { name: 'DOT', signature: /^\s*(?:strict\s+)?(?:di)?graph\b[^\n,;]*\{/ },
];

/** Reads a network from text in any supported format. */
export function parseNetwork(text: string, options: ParseOptions = {}): Network {
  return parseNetworkFile(text, options).network;
}

/** As `parseNetwork`, with what was read and the file's own group. */
export function parseNetworkFile(text: string, options: ParseOptions = {}): NetworkFile {
  checkValue('The text to parse', text, TEXT);
  checkOptions('parseNetwork', options, PARSE_RULES);
  return networkFileOf(text, options);
}

/** The options must have been checked. */
export function networkFileOf(text: string, options: ParseOptions, prices?: Prices): NetworkFile {
  const { format, listing } = list(text, options);
  const { terminals = [], positions = [] } = listing;
  const coordinates = new Map<string, Coordinates>();
  for (const [id, position] of positions)
    if ('latitude' in position && isOnEarth(position)) coordinates.set(id, position);
  return { ...toNetwork(listing, options, prices), format, terminals, coordinates };
}

export function list(marked: string, options: ParseOptions): { format: Format; listing: Listing } {
  const text = marked.replace(/^\uFEFF/, '');
  if (text.trim() === '') throw fileError('The file is empty.');
  const start = text.slice(0, 4096);
  const unsupported = options.format
    ? undefined
    : UNSUPPORTED.find(({ signature }) => signature.test(start));
  if (unsupported)
    throw fileError(
      `This is ${unsupported.name}, which is not read. Save the graph as GraphML, or as a list of links.`,
    );
  const signed = SIGNED.find(({ format, signature }) =>
    options.format ? format === options.format : signature.test(start),
  );
  if (options.names !== undefined && signed?.format !== 'json' && signed?.format !== 'graphml')
    throw fileError('Only the nodes of GraphML and JSON have attributes. Leave out `names`.');
  if (signed) return { format: signed.format, listing: respell(signed.read(text, options)) };

  const table = parseTable(
    text,
    (cells) => options.format !== 'matrix' && isLinkHeader(cells, options),
    options.footer,
  );
  const top = table.rows[0].cells;
  const hasCoordinates = [NAMES.latitude, NAMES.longitude].every(
    (names) => fieldsNamed(top, names).length > 0,
  );
  if (hasCoordinates && !isLinkHeader(top, options)) throw new NodeTableError();
  const format = options.format ?? (isLinkList(table, options) ? 'links' : 'matrix');
  return {
    format,
    listing: respell((format === 'links' ? readLinkList : readMatrix)(table, options)),
  };
}

/** A topology lists its nodes, and means what it says. */
function respell(listing: Listing): Listing {
  return listing.kind === 'probes' ? withOneSpelling(listing) : listing;
}
