import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ArborcastError, printable, show } from '../errors.js';
import type { Network } from '../network/network.js';
import { checkOptions, TEXT } from '../options.js';
import type { ParseOptions } from './listing.js';
import { type NetworkFile, PARSE_RULES, parseNetworkFile } from './parse.js';

export interface ReadOptions extends ParseOptions {
  /** Any name that `TextDecoder` knows. Default: `utf-8`. */
  readonly encoding?: string | undefined;
}

/** After unpacking. */
const MAX_BYTES = 256 * 2 ** 20;

/** Reads a network from a file in any supported format. A name that ends in `.gz` means gzip. */
export async function readNetwork(path: string | URL, options: ReadOptions = {}): Promise<Network> {
  return (await readNetworkFile(path, options)).network;
}

/** As `readNetwork`, with the format that was found and the file's own group. */
export async function readNetworkFile(
  path: string | URL,
  options: ReadOptions = {},
): Promise<NetworkFile> {
  checkOptions('readNetwork', options, { ...PARSE_RULES, encoding: TEXT });
  const { encoding, ...parseOptions } = options;
  return readFile(path, encoding, (text) => parseNetworkFile(text, parseOptions));
}

/** Parses a file's text. An error names the file. */
export async function readFile<Content>(
  path: string | URL,
  encoding: string | undefined,
  parse: (text: string) => Content,
): Promise<Content> {
  try {
    return parse(decode(await readBytes(path), encoding ?? 'utf-8'));
  } catch (error) {
    if (!(error instanceof ArborcastError)) throw error;
    const message = `${printable(String(path))}: ${error.message}`;
    throw new ArborcastError(error.code, message, { cause: error.cause });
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
      `The file is not ${encoding} text. Save it as UTF-8, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le. A gzip file's name must end in .gz.`,
      { cause },
    );
  }
}
