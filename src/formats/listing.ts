import { ArborcastError } from '../errors.js';
import type { Coordinates } from '../network/geography.js';

export type Format = 'matrix' | 'links' | 'json' | 'stp' | 'brite' | 'graphml';

export interface ParseOptions {
  /** Default: told from the text. */
  readonly format?: Format | undefined;
  /** The column that holds one end of each link. */
  readonly source?: string | undefined;
  /** The column that holds the other end. */
  readonly target?: string | undefined;
  /** The column or attribute that holds the delay; or `hops`, or `distance`. */
  readonly delay?: string | undefined;
  /** Likewise for the cost. Default: the one called `cost`, else the delay. */
  readonly cost?: string | undefined;
  /** Whether a matrix has labels, where numbers as labels leave that open. */
  readonly labels?: boolean | undefined;
  /** The decimal mark of a table, where its numbers leave that open. */
  readonly decimal?: 'point' | 'comma' | undefined;
}

/** A place on Earth or in a plane. */
export type Position = Coordinates | { readonly x: number; readonly y: number };

export interface ListedLink {
  readonly source: string;
  readonly target: string;
  readonly directed: boolean;
  /** Counted in the listing's `unit`, from 1. */
  readonly at: number;
  /** In the order of the listing's `fields`. */
  readonly values: readonly unknown[];
}

/** What a reader found in a file, before delays and costs are chosen and checked. */
export interface Listing {
  readonly nodes: Iterable<string>;
  readonly links: Iterable<ListedLink>;
  /** The names of the values that each link has. */
  readonly fields: readonly string[];
  /** What an error counts in, to say where a link is. */
  readonly unit: 'line' | 'link';
  /** Makes the function that turns a field's values into numbers, where they are text. */
  readonly numbers?: (field: number) => (value: unknown) => unknown;
  readonly positions?: ReadonlyMap<string, Position>;
  /** The file's own group, root first. */
  readonly terminals?: readonly string[];
}

export function fileError(message: string, line?: number): ArborcastError {
  return new ArborcastError(
    'INVALID_FILE',
    line === undefined ? message : `Line ${line}: ${message}`,
  );
}
