import { show, showAll } from '../../errors.js';
import { findField } from '../cells/names.js';
import { fileError } from '../listing.js';
import type { ParseOptions } from '../options.js';

/** An error names up to this many of the values that a column has. */
const MAX_SEEN = 12;

/** Picks the rows of a log by the option `where`. */
export class RowFilter {
  /** The place of each column that is asked for, and its name as the file spells it. */
  readonly conditions: readonly {
    column: number;
    name: string;
    wanted: Set<string>;
    seen: Set<string>;
  }[];
  #taken = 0;
  #left = 0;

  constructor(where: ParseOptions['where'] = {}, header: readonly string[]) {
    this.conditions = Object.entries(where).map(([asked, values]) => {
      const column = findField(header, asked);
      if (column < 0)
        throw fileError(
          `There is no column ${show(asked)} for \`where\`. The columns are ${showAll(header)}.`,
        );
      return {
        column,
        name: header[column],
        wanted: new Set([values].flat().map(String)),
        seen: new Set(),
      };
    });
  }

  /** `row` has its values in the order of the header, or by name. */
  accepts(row: readonly string[] | Map<string, unknown>): boolean {
    for (const { column, name, wanted, seen } of this.conditions) {
      const value = row instanceof Map ? String(row.get(name) ?? '') : row[column];
      if (seen.size < MAX_SEEN) seen.add(value);
      if (wanted.has(value)) continue;
      this.#left++;
      return false;
    }
    this.#taken++;
    return true;
  }

  /** After the last row: a note on those that were left out. Throws if that is all of them. */
  finish(): string[] {
    if (this.#left === 0) return [];
    if (this.#taken > 0) return [`${this.#taken} of ${this.#taken + this.#left} rows were picked.`];
    const found = this.conditions
      .filter(({ seen }) => seen.size > 0)
      .map(({ name, seen }) => `${show(name)} has ${showAll([...seen])}`);
    throw fileError(`No row fits \`where\`. The column ${found.join('; ')}.`);
  }
}
