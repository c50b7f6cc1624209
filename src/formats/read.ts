import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ArborcastError, printable, show } from '../errors.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import { checkOptions, type Rules, rule, TEXT } from '../options.js';
import { type NodeTable, parseNodeTable } from './node-table.js';
import { PARSE_RULES, type ParseOptions } from './options.js';
import { list, type NetworkFile, networkFileOf } from './parse.js';
import { Prices } from './prices.js';

export interface ReadOptions extends ParseOptions {
  /** Any name that `TextDecoder` knows. Default: `utf-8`. */
  readonly encoding?: string | undefined;
  /** The path of a matrix or a list of what each link costs, which then stands for any costs in the file itself. */
  readonly costs?: string | URL | undefined;
}

export const READ_RULES: Rules<ReadOptions> = {
  ...PARSE_RULES,
  encoding: TEXT,
  costs: rule('a path', (value) => typeof value === 'string' || value instanceof URL),
};

/** How the files of Excel and LibreOffice begin: as a zip archive, or as Microsoft's older container. */
const WORKBOOK = /^(?:504b0304|d0cf11e0)/;

/** After unpacking. */
const MAX_BYTES = 256 * 2 ** 20;

/** Reads a network from a file in any supported format. A name that ends in `.gz` means gzip. */
export async function readNetwork(path: string | URL, options: ReadOptions = {}): Promise<Network> {
  return (await readNetworkFile(path, options)).network;
}

/** As `readNetwork`, with what was read and the file's own group. */
export async function readNetworkFile(
  path: string | URL,
  options: ReadOptions = {},
): Promise<NetworkFile> {
  checkOptions('readNetwork', options, READ_RULES);
  const { encoding, costs, decimal, cost } = options;
  const prices =
    costs === undefined
      ? undefined
      : await readFile(
          costs,
          encoding,
          (text) => new Prices(list(text, { decimal }).listing, { decimal, cost }),
        );
  return readFile(path, encoding, (text) => networkFileOf(text, options, prices));
}

/** Reads a table of a network's nodes, with any of their roles, limits, charges, weights and coordinates. Without a network, every row is a node. */
export async function readNodes(
  path: string | URL,
  network?: Network,
  options: Pick<ReadOptions, 'encoding' | 'decimal'> = {},
): Promise<NodeTable> {
  if (network !== undefined) checkNetwork('readNodes', network);
  checkOptions('readNodes', options, { encoding: TEXT, decimal: PARSE_RULES.decimal });
  return readFile(path, options.encoding, (text) =>
    parseNodeTable(text, network?.nodes(), options),
  );
}

/** Parses a file's text. An error names the file. */
async function readFile<Content>(
  path: string | URL,
  encoding: string | undefined,
  parse: (text: string) => Content,
): Promise<Content> {
  try {
    return parse(decode(await readBytes(path), encoding ?? 'utf-8'));
  } catch (error) {
    if (error instanceof ArborcastError)
      error.message = `${printable(String(path))}: ${error.message}`;
    throw error;
  }
}

async function readBytes(path: string | URL): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const file = createReadStream(path);
    // An error in either stream surfaces in the loop.
    const stream = /\.gz$/i.test(String(path)) ? pipeline(file, createGunzip(), () => {}) : file;
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > MAX_BYTES) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    const reason = printable((cause as Error).message);
    throw new ArborcastError('UNREADABLE_FILE', `The file cannot be read (${reason}).`, { cause });
  }
  if (size > MAX_BYTES) {
    throw new ArborcastError(
      'TOO_LARGE',
      `The file is larger than the limit of ${MAX_BYTES >> 20} MiB.`,
    );
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer, encoding: string): string {
  if (WORKBOOK.test(bytes.toString('hex', 0, 4)))
    throw new ArborcastError(
      'INVALID_FILE',
      'This is a workbook (xlsx, xls or ods) or a zip archive, which is not read. Save the sheet as CSV.',
    );
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    if (cause instanceof RangeError) {
      throw new ArborcastError('INVALID_OPTION', `There is no encoding ${show(encoding)}.`, {
        cause,
      });
    }
    throw new ArborcastError(
      'INVALID_FILE',
      `The file is not ${encoding} text. Save it as UTF-8, or name its encoding, such as \`encoding: 'windows-1252'\` or \`encoding: 'utf-16le'\`. A gzip file's name must end in .gz.`,
      { cause },
    );
  }
}
