import { type Coordinates, isOnEarth } from '../network/model/geography.js';
import type { Network } from '../network/model/network.js';
import { checkOptions, checkValue, TEXT } from '../options.js';
import { openJson } from './json/reader.js';
import { NetworkBuilder } from './links/network-builder.js';
import type { Prices } from './links/prices.js';
import { fileError, type Listing, type TextReader, WholeReader } from './listing.js';
import { type Format, PARSE_RULES, type ParseOptions } from './options.js';
import type { Reading } from './reading.js';
import { TableReader } from './tables/reader.js';
import { readBrite } from './topologies/brite.js';
import { readGraphml } from './topologies/graphml.js';
import { readStp } from './topologies/stp.js';

/** A network, and what else its file says. */
export interface NetworkFile {
  readonly network: Network;
  readonly format: Format;
  /** The file's own group, root first; empty if it has none. */
  readonly terminals: readonly string[];
  /** The places of the nodes that have a latitude and a longitude. */
  readonly coordinates: ReadonlyMap<string, Coordinates>;
  readonly reading: Reading;
}

/** A file's format and its delimiter are told from this many characters at its start. Text is read in pieces of the same length. */
const HEAD_LENGTH = 2 ** 16;

/** The formats that announce themselves. Anything else is a table. */
const SIGNATURES = {
  json: /^ *(?:\{\s*(?:["}]|$)|\[\s*[{[\]])/m,
  graphml: /^\s*<[?!a-z]/i,
  brite: /^\s*Topology: ?\(/i,
  stp: /^33D32945|^ *SECTION +(?:Graph|Comments?)[ \t]*$/im,
};
const TOPOLOGIES = { graphml: readGraphml, brite: readBrite, stp: readStp };

const AS_GRAPH = 'which is not read. Save the graph as GraphML, or as a list of links.';
/** Text that is not read, and would otherwise be refused as an odd table. */
const UNSUPPORTED = [
  {
    signature: /^\s*graph\s*\[\s*(?:$|directed|node|comment|label|id|multigraph|name)/m,
    message: `This is GML, ${AS_GRAPH}`,
  },
  { signature: /^\s*(?:strict\s+)?(?:di)?graph\b[^\n,;]*\{/, message: `This is DOT, ${AS_GRAPH}` },
  {
    signature: /^(?:\[[\d.]+\] )?(?:\d+ bytes|Reply) from .*\btime[=<]/m,
    message:
      'This is the output of ping. It has no pair of ends, since it does not say which node sent the probes. Give each probe a row under a header such as source,target,delay.',
  },
];

/** Reads a network from text in any supported format. */
export function parseNetwork(text: string, options: ParseOptions = {}): Network {
  return parseNetworkFile(text, options).network;
}

/** Reads a network from text, and also returns what was read and the file's own group. */
export function parseNetworkFile(text: string, options: ParseOptions = {}): NetworkFile {
  checkValue('The text to parse', text, TEXT);
  checkOptions('parseNetwork', options, PARSE_RULES);
  const reader = new NetworkFileReader(options);
  for (let start = 0; start < text.length; start += HEAD_LENGTH)
    reader.write(text.slice(start, start + HEAD_LENGTH));
  return reader.end();
}

/** Builds a network from a file's text, which comes in pieces. The options must have been checked. */
export class NetworkFileReader {
  readonly #builder: NetworkBuilder;
  readonly #reader: AnyFormatReader;

  constructor(options: ParseOptions, prices?: Prices) {
    this.#builder = new NetworkBuilder(options, prices);
    this.#reader = new AnyFormatReader(options, (listing) => this.#builder.add(listing));
  }

  write(text: string): void {
    this.#reader.write(text);
  }

  end(): NetworkFile {
    const format = this.#reader.end();
    const { terminals = [], positions = [] } = this.#builder.listing as Listing;
    const coordinates = new Map<string, Coordinates>();
    for (const [id, position] of positions)
      if ('latitude' in position && isOnEarth(position)) coordinates.set(id, position);
    return { ...this.#builder.finish(), format, terminals, coordinates };
  }
}

/** Holds back the start of a text until it can tell the format, and then hands all to the reader for that. */
export class AnyFormatReader {
  readonly #options: ParseOptions;
  readonly #emit: (listing: Listing) => void;
  #head = '';
  #reader: TextReader | undefined;

  constructor(options: ParseOptions, emit: (listing: Listing) => void) {
    this.#options = options;
    this.#emit = (listing) => {
      const { where, maxLoss } = options;
      if (where && !(listing.kind === 'probes' && listing.ends))
        throw fileError('Only a log has rows to pick, and this file is none. Leave out `where`.');
      if (maxLoss !== undefined && listing.kind !== 'probes')
        throw fileError('A topology has no probes to lose. Leave out `maxLoss`.');
      emit(listing);
    };
  }

  write(text: string): void {
    if (this.#reader) this.#reader.write(text);
    else {
      this.#head += text;
      if (this.#head.length >= HEAD_LENGTH) this.#open();
    }
  }

  end(): Format {
    if (!this.#reader && this.#head.trim() === '') throw fileError('The file is empty.');
    const reader = this.#reader ?? this.#open();
    reader.end();
    return reader.format;
  }

  #open(): TextReader {
    const head = this.#head.replace(/^\uFEFF/, '');
    this.#reader = readerFor(head, this.#options, this.#emit);
    this.#reader.write(head);
    return this.#reader;
  }
}

function readerFor(
  head: string,
  options: ParseOptions,
  emit: (listing: Listing) => void,
): TextReader {
  const start = head.slice(0, 4096);
  const unsupported = !options.format && UNSUPPORTED.find(({ signature }) => signature.test(start));
  if (unsupported) throw fileError(unsupported.message);
  const signed = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start));
  const format = options.format ?? (signed?.[0] as keyof typeof SIGNATURES | undefined);
  if (options.names !== undefined && format !== 'json' && format !== 'graphml')
    throw fileError('Only the nodes of GraphML and JSON have attributes. Leave out `names`.');
  if (format === undefined || format === 'matrix' || format === 'links')
    return new TableReader(head, options, emit);
  if (options.delimiter !== undefined)
    throw fileError('Only a table has a delimiter. Leave out `delimiter`.');
  if (format === 'json' || format === 'atlas') return openJson(head, options, emit);
  return new WholeReader(format, (text) => emit(TOPOLOGIES[format](text, options)));
}
