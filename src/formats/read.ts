import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ArborcastError, printable, show } from '../errors.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { checkOptions, FUNCTION, type Rules, rule, TEXT } from '../options.js';
import { Prices } from './links/prices.js';
import type { Listing } from './listing.js';
import { PARSE_RULES, type ParseOptions } from './options.js';
import { AnyFormatReader, type NetworkFile, NetworkFileReader } from './parse.js';
import { type NodeTable, parseNodeTable } from './tables/node-table.js';

export interface ReadOptions extends ParseOptions {
  /** Any name that `TextDecoder` knows. Default: `utf-8`. */
  readonly encoding?: string | undefined;
  /** The path of a matrix or a list of what each link costs, which then stands for any costs in the file itself. */
  readonly costs?: string | URL | undefined;
  /** Called after each piece of the file, with the bytes read so far and its size. */
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

export const READ_RULES: Rules<ReadOptions> = {
  ...PARSE_RULES,
  encoding: TEXT,
  costs: rule('a path', (value) => typeof value === 'string' || value instanceof URL),
  onProgress: FUNCTION,
};

/** How the files of Excel and LibreOffice begin: as a zip archive, or as Microsoft's older container. */
const WORKBOOK = /^(?:504b0304|d0cf11e0)/;

/** The most bytes of a file, after unpacking. */
const MAX_BYTES = 256 * 2 ** 20;

/** Reads a network from a file in any supported format. A name that ends in `.gz` means gzip. */
export async function readNetwork(path: string | URL, options: ReadOptions = {}): Promise<Network> {
  return (await readNetworkFile(path, options)).network;
}

/** Reads a network from a file, and also returns what was read and the file's own group. */
export async function readNetworkFile(
  path: string | URL,
  options: ReadOptions = {},
): Promise<NetworkFile> {
  checkOptions('readNetwork', options, READ_RULES);
  const prices = options.costs === undefined ? undefined : await readPrices(options.costs, options);
  const reader = new NetworkFileReader(options, prices);
  return readFile(
    path,
    options,
    (text) => reader.write(text),
    () => reader.end(),
  );
}

function readPrices(path: string | URL, { encoding, decimal, cost }: ReadOptions): Promise<Prices> {
  const listings: Listing[] = [];
  const reader = new AnyFormatReader({ decimal }, (listing) => listings.push(listing));
  return readFile(
    path,
    { encoding },
    (text) => reader.write(text),
    () => {
      reader.end();
      return new Prices(listings, { decimal, cost });
    },
  );
}

/** Reads a table of a network's nodes, with any of their roles, limits, charges, weights and coordinates. Without a network, every row is a node. */
export async function readNodes(
  path: string | URL,
  network?: Network,
  options: Pick<ReadOptions, 'encoding' | 'decimal' | 'delimiter'> = {},
): Promise<NodeTable> {
  if (network !== undefined) checkNetwork('readNodes', network);
  const { decimal, delimiter } = PARSE_RULES;
  checkOptions('readNodes', options, { encoding: TEXT, decimal, delimiter });
  const pieces: string[] = [];
  return readFile(
    path,
    options,
    (text) => pieces.push(text),
    () => parseNodeTable(pieces.join(''), network?.nodes(), options),
  );
}

/** Passes a file's text to `write` in pieces, and returns what `end` makes of it. An error names the file. */
async function readFile<Content>(
  path: string | URL,
  { encoding = 'utf-8', onProgress }: ReadOptions,
  write: (text: string) => void,
  end: () => Content,
): Promise<Content> {
  try {
    const decode = decoderFor(encoding);
    let size = 0;
    for await (const { bytes, done, total } of piecesOf(path)) {
      if (size === 0 && WORKBOOK.test(bytes.toString('hex', 0, 4)))
        throw new ArborcastError(
          'INVALID_FILE',
          'This is a workbook (xlsx, xls or ods) or a zip archive, which is not read. Save the sheet as CSV.',
        );
      size += bytes.length;
      if (Math.max(size, total) > MAX_BYTES)
        throw new ArborcastError(
          'TOO_LARGE',
          `The file is larger than the limit of ${MAX_BYTES >> 20} MiB.`,
        );
      write(decode(bytes));
      if (done <= total) onProgress?.(done, total);
    }
    write(decode());
    return end();
  } catch (error) {
    if (error instanceof ArborcastError)
      error.message = `${printable(String(path))}: ${error.message}`;
    throw error;
  }
}

/** The unpacked bytes. `done` and `total` count those on the disk; a pipe has a total of 0. */
async function* piecesOf(
  path: string | URL,
): AsyncGenerator<{ bytes: Buffer; done: number; total: number }> {
  try {
    const { size: total } = await stat(path);
    const file = createReadStream(path);
    // An error in either stream surfaces in the loop.
    const stream = /\.gz$/i.test(String(path)) ? pipeline(file, createGunzip(), () => {}) : file;
    for await (const bytes of stream) yield { bytes, done: file.bytesRead, total };
  } catch (cause) {
    const reason = printable((cause as Error).message);
    throw new ArborcastError('UNREADABLE_FILE', `The file cannot be read (${reason}).`, { cause });
  }
}

/** The function that turns the next bytes into text. It is called without any at the end. */
function decoderFor(encoding: string): (bytes?: Buffer) => string {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (bytes) => {
    try {
      decoder ??= new TextDecoder(encoding, { fatal: true });
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      if (cause instanceof RangeError)
        throw new ArborcastError('INVALID_OPTION', `There is no encoding ${show(encoding)}.`, {
          cause,
        });
      throw new ArborcastError(
        'INVALID_FILE',
        `The file is not ${encoding} text. Save it as UTF-8, or name its encoding, such as \`encoding: 'windows-1252'\` or \`encoding: 'utf-16le'\`. A gzip file's name must end in .gz.`,
        { cause },
      );
    }
  };
}
