import { ArborcastError } from '../errors.js';
import type { Coordinates } from '../network/model/geography.js';
import type { NodeLabel } from '../network/model/network.js';
import type { Format } from './options.js';

/** A place on Earth or in a plane. */
export type Position = Coordinates | { readonly x: number; readonly y: number };

export interface ListedLink {
  readonly source: string;
  readonly target: string;
  readonly directed: boolean;
  /** Set if the link itself says that it does not stand for the way back. */
  readonly isOneWay?: boolean;
  /** The number of its line or of the link, as the listing counts, from 1. */
  readonly at: number;
  /** For a result that stands for several probes: how many were answered, and how many lost. */
  readonly tally?: { readonly answered: number; readonly lost: number } | undefined;
  /** The link's values, in the order of the listing's `fields`, with holes where it lacks one. */
  readonly values: readonly unknown[];
}

/** What a reader found in a file, before delays and costs are chosen and checked. A long log comes as many listings, one after another. */
export interface Listing {
  /**
   * Probes are measurements, which may be repeated and may have failed. A topology describes links: two between
   * the same nodes are parallel, and each must have a delay.
   */
  readonly kind: 'probes' | 'topology';
  /**
   * What the file means by a directed link that has no reverse: that there is no way back; or perhaps that, and perhaps
   * only that it was written once. Left out, such a link stands for both directions.
   */
  readonly loneArcs?: 'one-way' | 'ambiguous';
  readonly nodes: readonly string[];
  readonly links: readonly ListedLink[];
  /** The names of the values that each link has. */
  readonly fields: readonly string[];
  /** What an error counts in, to say where a link is. */
  readonly countedIn: 'line' | 'link' | 'row';
  /** A table's delimiter, which bears on the decimal mark. */
  readonly delimiter?: string;
  /** The columns that hold the ends of a link. */
  readonly ends?: { readonly source: readonly string[]; readonly target: readonly string[] };
  /** Text that may state the unit of every delay, such as the corner of a matrix. */
  readonly heading?: string;
  /** The field of delays, if the format fixes it. */
  readonly delayName?: string;
  /** Set if a node without an answered probe is to be left out, and not to stay without links. */
  readonly omitsSilentNodes?: boolean;
  /** Sentences on what was left out, or taken to be the same. */
  readonly notes?: readonly string[];
  readonly labels?: ReadonlyMap<string, NodeLabel>;
  readonly positions?: ReadonlyMap<string, Position>;
  /** The file's own group, root first. */
  readonly terminals?: readonly string[];
}

/** Takes a file's text in pieces, and passes on what it lists as soon as it can. */
export interface TextReader {
  readonly format: Format;
  write(text: string): void;
  end(): void;
}

/** The reader of a format that needs its whole text at once. */
export class WholeReader implements TextReader {
  readonly format: Format;
  readonly #read: (text: string) => void;
  readonly #pieces: string[] = [];

  constructor(format: Format, read: (text: string) => void) {
    this.format = format;
    this.#read = read;
  }

  write(text: string): void {
    this.#pieces.push(text);
  }

  end(): void {
    this.#read(this.#pieces.splice(0).join(''));
  }
}

/** The listings of one file as one. Each must begin with the fields of those before it. */
export function joinListings(listings: readonly Listing[]): Listing {
  return { ...(listings.at(-1) as Listing), links: listings.flatMap(({ links }) => links) };
}

export function fileError(message: string, line?: number): ArborcastError {
  return new ArborcastError('INVALID_FILE', line ? `Line ${line}: ${message}` : message);
}

/** A table of nodes with their coordinates stands where a network should. */
export class NodeTableError extends ArborcastError {
  constructor() {
    super(
      'INVALID_FILE',
      'This is a table of coordinates, not a network: it has no delays and no links. Give a latency matrix or a list of links. Only the command place models delays from coordinates.',
    );
  }
}
